// The shape of a network: routers, and the one-way channels between their ports.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::network {

using NodeId = std::uint32_t;
/// Router n belongs to node n. Routers from `nodes()` upwards are switches, which have no node.
using RouterId = std::uint32_t;
using PortId = std::uint32_t;

inline constexpr std::uint32_t most_nodes = 1U << 22;
inline constexpr std::uint32_t most_ports = 1U << 27;  ///< Of all routers together.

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

  /// As a user would write it: "mesh:8x8".
  const std::string& name() const { return name_; }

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

  /// The routing that "auto" stands for.
  virtual std::string_view default_routing() const { return "table"; }

 protected:
  /// Adds routers with unwired ports, and returns the first. Throws an InputError past most_ports.
  RouterId add_routers(std::uint64_t count, std::uint64_t ports);
  /// The same, for the routers of nodes, which come first.
  void add_nodes(std::uint32_t count, std::uint64_t ports);
  /// Wires a one-way channel.
  void connect(Channel from, Channel to) { channels_[port_index(from.router, from.port)] = to; }
  /// Wires a two-way link.
  void join(Channel a, Channel b) {
    connect(a, b);
    connect(b, a);
  }

 private:
  friend class TopologyRegistry;

  std::string name_;
  std::uint32_t nodes_ = 0;
  std::vector<std::uint32_t> first_port_{0};
  std::vector<Channel> channels_;
};

}  // namespace weft::network
