// The shape of a network: routers, and the one-way channels between their ports.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace weft::network {

using NodeId = std::uint32_t;
/// Router n belongs to node n. Routers from `nodes()` upwards are switches, which have no node.
using RouterId = std::uint32_t;
using PortId = std::uint32_t;

/// The far end of the channel that leaves an output port.
struct Channel {
  static constexpr RouterId unwired = ~RouterId{0};

  RouterId router = unwired;
  PortId port = 0;  ///< The input port there. On a two-way link, its output port leads back.

  bool wired() const { return router != unwired; }
};

class Topology {
 public:
  virtual ~Topology() = default;

  std::uint32_t nodes() const { return nodes_; }
  std::uint32_t routers() const { return static_cast<std::uint32_t>(first_port_.size() - 1); }

  /// One entry a port. A router has as many inputs as outputs, not counting the pair that joins
  /// it to its own node. Each input is fed by at most one channel.
  std::span<const Channel> ports(RouterId router) const {
    return {channels_.data() + first_port_[router], channels_.data() + first_port_[router + 1]};
  }

  /// Numbers all ports of all routers from 0. `router` may be `routers()`, for the total.
  std::uint32_t port_index(RouterId router, PortId port = 0) const {
    return first_port_[router] + port;
  }

  /// Whether the switch is a bus: it carries one packet at a time.
  virtual bool is_bus(RouterId /*router*/) const { return false; }

 protected:
  std::uint32_t nodes_ = 0;
  std::vector<std::uint32_t> first_port_{0};
  std::vector<Channel> channels_;
};

}  // namespace weft::network
