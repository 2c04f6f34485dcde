#pragma once

#include "network/topology/topology.hpp"

namespace weft::network {

/// A tree or a network of stages. A router reads its way from the target's number, and shortest
/// paths never wait for each other in a circle, so they all can share one class of channel.
class SelfRouting : public Topology {
 public:
  /// Consecutive ports, of which any leads to the target by a shortest path.
  struct Exits {
    PortId first = 0;
    std::uint32_t count = 1;
    std::uint32_t preferred = 0;  ///< Counted from `first`. It spreads targets over the ports.
  };

  /// `here` is any router but the target's, also one that a packet was deflected to.
  virtual Exits exits(RouterId here, NodeId target) const = 0;

  std::string_view default_routing() const override { return "destination-tag"; }

  std::optional<std::uint32_t> distance(RouterId from, NodeId to) const final {
    std::uint32_t hops = 0;
    for (; from != to; ++hops) from = ports(from)[exits(from, to).first].router;
    return hops;
  }
};

}  // namespace weft::network
