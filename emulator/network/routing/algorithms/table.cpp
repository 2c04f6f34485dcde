#include "network/routing/algorithms/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "network/routing/algorithms/algorithms.hpp"
#include "network/topology/search.hpp"
#include "network/topology/shortest_paths.hpp"
#include "network/topology/spec.hpp"
#include "sim/error.hpp"

namespace weft::network {

class TableRouting::Builder {
 public:
  Builder(const Topology& topology, const Failures& failures)
      : topology_(topology),
        search_(topology),
        failed_router_(topology.routers()),
        failed_port_(topology.port_index(topology.routers())),
        rank_(topology.routers(), Search::unreached),
        cost_(topology.routers()) {
    for (const RouterId router : failures.routers) failed_router_[router] = true;
    for (const Channel near : failures.links) {
      failed_port_[topology.port_index(near.router, near.port)] = true;
      if (!topology.two_way(near.router, near.port)) continue;
      const Channel far = topology.ports(near.router)[near.port];
      failed_port_[topology.port_index(far.router, far.port)] = true;
    }
    search_.from(0);
    for (std::uint32_t i = 0; i < search_.order().size(); ++i) rank_[search_.order()[i]] = i;
  }

  /// Fills in each router's entry for `target`.
  void fill(NodeId target, std::span<Entry> entries) {
    search_.towards(target,
                    [&](RouterId router, PortId port) { return usable(router, port, target); });
    cost_[target] = 0;
    for (const RouterId router : search_.order()) {
      if (router != target) entries[router] = choose(router, target);
    }
  }

 private:
  bool usable(RouterId router, PortId port, NodeId target) const {
    const Channel far = topology_.ports(router)[port];
    return far.wired() && !failed_port_[topology_.port_index(router, port)] &&
           (far.router == target || !failed_router_[far.router]);
  }

  Entry choose(RouterId here, NodeId target) {
    const std::span<const Channel> ports = topology_.ports(here);
    cost_[here] = ~0U;
    best_.clear();
    for (PortId port = 0; port < ports.size(); ++port) {
      const RouterId next = ports[port].router;
      if (!usable(here, port, target) || search_.distance(next) >= search_.distance(here)) continue;
      const bool climbs = rank_[next] < rank_[here];
      const std::uint32_t cost = cost_[next] + (climbs == (cost_[next] % 2 == 1) ? 0 : 1);
      if (cost < cost_[here]) best_.clear();
      cost_[here] = std::min(cost, cost_[here]);
      if (cost == cost_[here]) best_.push_back(static_cast<std::uint16_t>(port));
    }
    // Targets take turns at equally good ports.
    return {best_[target % best_.size()], static_cast<std::uint16_t>(cost_[here] / 2)};
  }

  const Topology& topology_;
  Search search_;
  std::vector<bool> failed_router_, failed_port_;
  std::vector<std::uint32_t> rank_;
  std::vector<std::uint32_t> cost_;  ///< Twice a path's turns, plus 1 if it begins by climbing.
  std::vector<std::uint16_t> best_;
};

TableRouting::TableRouting(const Topology& topology, const Failures& failures)
    : routers_(topology.routers()), intact_(failures.routers.empty() && failures.links.empty()) {
  require_table_fits(topology);
  entries_.resize(routers_ * topology.nodes());
  Builder builder(topology, failures);
  for (NodeId target = 0; target < topology.nodes(); ++target) {
    builder.fill(target, std::span(entries_).subspan(target * routers_, routers_));
  }
  classes_ = std::ranges::max(entries_, {}, &Entry::turns).turns + 1U;
}

namespace {

Failures parse_failures(const std::vector<std::string>& list, const Topology& topology) {
  Failures failures;
  for (const std::string& text : list) {
    const std::optional<RouterId> router = parse_number(text);
    const std::optional<Channel> link = parse_port(text);
    if (router && *router < topology.routers()) {
      failures.routers.push_back(*router);
    } else if (link && link->router < topology.routers() &&
               link->port < topology.ports(link->router).size() &&
               topology.ports(link->router)[link->port].wired()) {
      failures.links.push_back(*link);
    } else {
      throw sim::SettingError(
          "network.avoid",
          fmt::format("'{:.80}' is neither a router, from 0 to {}, nor a wired port such as 0.0",
                      text, topology.routers() - 1));
    }
  }
  return failures;
}

std::unique_ptr<Routing> make_table(const RoutingRequest& request) {
  const Topology& topology = request.topology;
  auto table =
      std::make_unique<TableRouting>(topology, parse_failures(request.config.avoid, topology));
  for (NodeId target = 0; target < topology.nodes(); ++target) {
    for (NodeId source = 0; source < topology.nodes(); ++source) {
      if (table->reaches(source, target)) continue;
      throw sim::SettingError(
          "network.avoid", fmt::format("no path is left from node {} to node {}", source, target));
    }
  }
  return table;
}

}  // namespace

RoutingKind algorithms::table() { return {"table", make_table}; }

}  // namespace weft::network
