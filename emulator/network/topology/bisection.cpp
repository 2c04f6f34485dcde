#include "network/topology/bisection.hpp"

#include <algorithm>
#include <bit>

#include "network/topology/search.hpp"

namespace weft::network {
namespace {

/// The channels that leave the routers for which `inside` holds.
template <class Inside>
std::uint64_t cut(const Topology& topology, Inside inside) {
  std::uint64_t channels = 0;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    if (!inside(router)) continue;
    for (const Channel far : topology.ports(router)) {
      if (far.wired() && !inside(far.router)) ++channels;
    }
  }
  return channels;
}

std::uint64_t best_of_all_cuts(const Topology& topology) {
  const std::uint32_t nodes = topology.nodes();
  std::uint64_t best = ~0ULL;
  for (std::uint32_t set = 0; set < 1U << topology.routers(); ++set) {
    const auto inside = static_cast<std::uint32_t>(std::popcount(set & ((1U << nodes) - 1)));
    if (inside != nodes / 2 && inside != (nodes + 1) / 2) continue;
    best = std::min(best, cut(topology, [&](RouterId router) { return (set >> router & 1) != 0; }));
  }
  return best;
}

/// Cuts off the half of the nodes with the lowest `key`. A switch goes with the far end of its
/// first port.
template <class Key>
std::uint64_t cut_by(const Topology& topology, Key key) {
  std::vector<std::pair<double, NodeId>> order;
  order.reserve(topology.nodes());
  for (NodeId node = 0; node < topology.nodes(); ++node) order.emplace_back(key(node), node);
  const auto middle = order.begin() + topology.nodes() / 2;
  std::ranges::nth_element(order, middle);
  std::vector<bool> inside(topology.routers());
  for (auto entry = order.begin(); entry != middle; ++entry) inside[entry->second] = true;
  for (RouterId router = topology.nodes(); router < topology.routers(); ++router) {
    const Channel first = topology.ports(router)[0];
    inside[router] = first.wired() && inside[first.router];
  }
  return cut(topology, [&](RouterId router) -> bool { return inside[router]; });
}

}  // namespace

Bisection search_bisection(const Topology& topology) {
  if (topology.routers() <= 20) return {best_of_all_cuts(topology), true};
  Search search(topology);
  search.from(0);
  const std::uint64_t channels = std::min({
      cut_by(topology, [](NodeId node) { return node; }),
      cut_by(topology, [](NodeId node) { return std::popcount(node); }),
      cut_by(topology, [&](NodeId node) { return topology.position(node).x; }),
      cut_by(topology, [&](NodeId node) { return search.distance(node); }),
  });
  return {channels, channels == 1};
}

}  // namespace weft::network
