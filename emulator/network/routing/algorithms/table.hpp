// Shortest-path tables for any graph, also one with failures, as Myrinet's mapper made them.
#pragma once

#include <cstdint>
#include <vector>

#include "network/routing/routing.hpp"

namespace weft::network {

struct Failures {
  std::vector<RouterId> routers;  ///< No packet passes through them.
  std::vector<Channel> links;     ///< Each by a wired output port. Both its directions fail.
};

/// Routers are ranked by their distance from router 0. A path that climbs towards it and then
/// descends cannot be part of a cycle. So each entry holds, of the shortest paths, one that turns
/// from descending to climbing least often, and its class is the number of such turns still to
/// come.
class TableRouting final : public Routing {
 public:
  /// Throws an InputError if the tables would be too large.
  explicit TableRouting(const Topology& topology, const Failures& failures = {});

  std::uint32_t channel_classes() const override { return classes_; }
  bool deadlock_free() const override { return true; }
  bool minimal() const override { return intact_; }

  bool reaches(RouterId from, NodeId target) const {
    return from == target || entry(from, target).port != no_port;
  }

  /// The target must be one that `here` reaches.
  void route(RouterId here, const RouteHeader& header, std::vector<Hop>& hops) const override {
    if (here == header.target) return;
    const Entry next = entry(here, header.target);
    hops.push_back({next.port, next.turns, 0, 0});
  }

 private:
  class Builder;

  static constexpr std::uint16_t no_port = 0xffff;
  struct Entry {
    std::uint16_t port = no_port, turns = 0;
  };

  Entry entry(RouterId here, NodeId target) const { return entries_[target * routers_ + here]; }

  std::size_t routers_;
  bool intact_;
  std::uint32_t classes_ = 1;
  std::vector<Entry> entries_;
};

}  // namespace weft::network
