// Tells deadlock from congestion. Packets are deadlocked when everything that each of them could
// use is held by others among them, so the test is exact, and works while the rest still moves.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "network/topology/topology.hpp"

namespace weft::network {

/// A virtual channel, named by the output that it leaves.
struct ChannelId {
  RouterId router;
  PortId port;
  std::uint32_t number;

  auto operator<=>(const ChannelId&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(router, port, number);
  }
};

/// Some of a virtual channel.
struct Claim {
  ChannelId channel;
  bool ownership;        ///< The right to send on it, rather than space in its buffer.
  std::uint32_t amount;  ///< Flits of space, or 1.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(channel, ownership, amount);
  }
};

/// A packet at the front of a buffer that cannot move now.
struct Waiter {
  NodeId source, target;
  ChannelId buffer;  ///< The virtual channel that it came by.
  RouterId router;
  bool refused;              ///< It waits for its node to take it.
  std::vector<Claim> holds;  ///< With the packets behind it.
  /// One for each way on. That way is barred for good if deadlocked packets hold this much.
  std::vector<Claim> needs;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(source, target, buffer, router, refused, holds, needs);
  }
};

/// A cycle of deadlocked packets, each waiting for the next, one a line. Empty if there is none.
std::string describe_deadlock(const Topology& topology, std::span<const Waiter> waiters);

/// The deadlock if there is one, or else the nodes that refuse packets. Empty if there is neither.
std::string describe_stuck(const Topology& topology, std::span<const Waiter> waiters);

}  // namespace weft::network
