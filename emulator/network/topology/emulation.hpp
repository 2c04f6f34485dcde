// What it costs one network to stand in for the links of another (Siegel, 1979).
#pragma once

#include <cstdint>

#include "network/topology/topology.hpp"

namespace weft::network {

/// Each node of the guest is the host's node of the same number, and each of the guest's channels
/// becomes a shortest path in the host.
struct Emulation {
  /// For all nodes to send over their link of one number at once, for the worst number. In a step,
  /// a channel moves one message: the one with the farthest to go.
  std::uint64_t steps = 0;
  std::uint32_t dilation = 0;    ///< The longest path.
  std::uint32_t congestion = 0;  ///< The most paths over one channel, from all the guest's links.
};

/// Throws an InputError if the sizes differ or are too large, or if the guest has switches.
Emulation emulate(const Topology& host, const Topology& guest);

}  // namespace weft::network
