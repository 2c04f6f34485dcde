#pragma once

#include <cstdint>
#include <vector>

#include "network/topology/topology.hpp"

namespace weft::network {

/// Breadth-first search of a topology, lowest port first. One object serves many searches.
class Search {
 public:
  static constexpr std::uint32_t unreached = ~std::uint32_t{0};

  explicit Search(const Topology& topology) : topology_(topology) {}

  /// Follows channels forwards.
  void from(RouterId start);
  /// Follows channels backwards, those for which `usable(router, output_port)` holds.
  template <class Usable>
  void towards(RouterId goal, Usable usable) {
    if (feeders_.empty()) find_feeders();
    begin(goal);
    for (std::size_t next = 0; next < order_.size(); ++next) {
      const RouterId here = order_[next];
      for (auto input = topology_.port_index(here); input < topology_.port_index(here + 1);
           ++input) {
        const Channel feeder = feeders_[input];
        if (feeder.wired() && !reached(feeder.router) && usable(feeder.router, feeder.port)) {
          visit(feeder.router, {here, feeder.port});
        }
      }
    }
  }
  void towards(RouterId goal) {
    towards(goal, [](RouterId, PortId) { return true; });
  }

  /// The routers reached, nearest first.
  const std::vector<RouterId>& order() const { return order_; }
  bool reached(RouterId router) const { return distance_[router] != unreached; }
  std::uint32_t distance(RouterId router) const { return distance_[router]; }
  /// The router from which `router` was reached, and the output port of the channel between them.
  Channel parent(RouterId router) const { return parent_[router]; }

 private:
  void begin(RouterId start);
  void visit(RouterId router, Channel parent) {
    distance_[router] = distance_[parent.router] + 1;
    parent_[router] = parent;
    order_.push_back(router);
  }
  void find_feeders();

  const Topology& topology_;
  std::vector<Channel> feeders_;  ///< For each input, the output that leads to it.
  std::vector<RouterId> order_;
  std::vector<std::uint32_t> distance_;
  std::vector<Channel> parent_;
};

}  // namespace weft::network
