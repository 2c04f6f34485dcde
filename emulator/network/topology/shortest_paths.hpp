#pragma once

#include <cstdint>
#include <vector>

#include "network/topology/self_routing.hpp"
#include "network/topology/topology.hpp"

namespace weft::network {

/// Throws an InputError if a table with an entry for each router and node would be too large to
/// hold or too slow to fill.
void require_table_fits(const Topology& topology);

/// The shortest paths from routers to nodes: from the topology's formula, or else from a table.
class ShortestPaths {
 public:
  /// Throws an InputError if it needs a table and that does not fit.
  explicit ShortestPaths(const Topology& topology);

  const Topology& topology() const { return topology_; }

  std::uint32_t distance(RouterId from, NodeId to) const {
    return table_.empty() ? *topology_.distance(from, to)
                          : table_[std::size_t{to} * topology_.routers() + from];
  }

  /// Calls `take(port)` for each port that leads closer to `target`, lowest first.
  template <class Take>
  void for_each_exit(RouterId here, NodeId target, Take take) const {
    if (here == target) return;
    if (self_routing_ != nullptr) {
      const SelfRouting::Exits exits = self_routing_->exits(here, target);
      for (std::uint32_t i = 0; i < exits.count; ++i) take(exits.first + i);
      return;
    }
    const std::uint32_t left = distance(here, target);
    const std::span<const Channel> ports = topology_.ports(here);
    for (PortId port = 0; port < ports.size(); ++port) {
      if (ports[port].wired() && distance(ports[port].router, target) < left) take(port);
    }
  }

  /// The lowest such port. On a grid, this is dimension order.
  PortId first_exit(RouterId here, NodeId target) const;

 private:
  const Topology& topology_;
  const SelfRouting* self_routing_;
  std::vector<std::uint16_t> table_;
};

}  // namespace weft::network
