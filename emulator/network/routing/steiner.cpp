#include "network/routing/steiner.hpp"

#include <cmath>
#include <cstdint>
#include <utility>

namespace weft::network {
namespace {

/// The best tree from one router to one set of targets: it forks there, or leaves by a port.
struct Plan {
  std::uint32_t channels = 1U << 30;
  std::uint32_t fork = 0;  ///< One side's share of the set.
  PortId port = 0;
};
using Plans = std::vector<Plan>;  ///< For each router.

/// Improves each router's plan by those of its neighbours, until none changes.
void relax(const Topology& topology, Plans& plans) {
  for (bool changed = true, backwards = false; std::exchange(changed, false);
       backwards = !backwards) {
    for (RouterId i = 0; i < plans.size(); ++i) {
      const RouterId router = backwards ? topology.routers() - 1 - i : i;
      const std::span<const Channel> ports = topology.ports(router);
      for (PortId port = 0; port < ports.size(); ++port) {
        if (!ports[port].wired()) continue;
        const std::uint32_t channels = plans[ports[port].router].channels + 1;
        if (channels >= plans[router].channels) continue;
        plans[router] = {channels, 0, port};
        changed = true;
      }
    }
  }
}

}  // namespace

std::optional<std::vector<Channel>> least_tree(const Topology& topology, NodeId source,
                                               std::span<const NodeId> targets) {
  const double ports = 1 + topology.port_index(topology.routers());
  if (targets.empty() || ports * std::pow(3, targets.size()) > 1e6) return std::nullopt;

  // A set of targets is a mask.
  const std::uint32_t all = (1U << targets.size()) - 1;
  std::vector<Plans> plans(all + 1, Plans(topology.routers()));
  for (std::size_t i = 0; i < targets.size(); ++i) plans[1U << i][targets[i]].channels = 0;
  for (std::uint32_t set = 1; set <= all; ++set) {
    for (std::uint32_t part = (set - 1) & set; part > (set ^ part); part = (part - 1) & set) {
      for (RouterId router = 0; router < topology.routers(); ++router) {
        const std::uint32_t both =
            plans[part][router].channels + plans[set ^ part][router].channels;
        if (both < plans[set][router].channels) plans[set][router] = {both, part, 0};
      }
    }
    relax(topology, plans[set]);
  }

  std::vector<Channel> outputs;
  std::vector<std::pair<std::uint32_t, RouterId>> pending{{all, source}};
  while (!pending.empty()) {
    const auto [set, router] = pending.back();
    pending.pop_back();
    const Plan& plan = plans[set][router];
    if (plan.fork != 0) {
      pending.emplace_back(plan.fork, router);
      pending.emplace_back(set ^ plan.fork, router);
    } else if (plan.channels > 0) {
      outputs.push_back({router, plan.port});
      pending.emplace_back(set, topology.ports(router)[plan.port].router);
    }
  }
  return outputs;
}

}  // namespace weft::network
