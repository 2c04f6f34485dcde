// Follows one packet through an empty network.
#pragma once

#include <span>
#include <vector>

#include "network/fabric.hpp"

namespace weft::network {

struct Journey {
  Cycle latency = 0;  ///< Until the last target has the tail.
  /// For a single target: the routers, both ends included, and every use of a channel.
  std::vector<RouterId> path;
  std::vector<Crossing> crossings;
};

/// Simulates a packet of network.packet_flits. `targets` are in order, without repeats; several
/// make it a multicast, and must not include `source`. Throws a SettingError.
Journey travel(const Fabric& fabric, NodeId source, std::span<const NodeId> targets);

/// The routing table of a router: for each port, the nodes that a packet starting there may take
/// it for, in order.
std::vector<std::vector<NodeId>> routing_table(const Fabric& fabric, RouterId router);

}  // namespace weft::network
