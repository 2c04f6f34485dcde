// The delays of a router's stages, in network cycles. They are counted from a grant: the cycle in
// which a flit wins the switch.
#pragma once

#include <cstdint>

#include "sim/time.hpp"

namespace weft::network {

struct Config;
using sim::Cycle;

struct Timing {
  /// The fixed stages that network.startup_cycles includes.
  static constexpr Cycle enqueue = 1;    ///< From Network::send to the front of the queue.
  static constexpr Cycle injection = 1;  ///< From there to the first router.
  static constexpr Cycle last_head = 2;  ///< From a head's arrival at its last router to its grant.
  static constexpr Cycle ejection = 2;   ///< From that grant until the node starts to receive.
  static constexpr Cycle least_startup = enqueue + injection + last_head + ejection;
  static constexpr Cycle injection_credit = 3;  ///< A credit's way back to the injection queue.

  /// Packets that a node's injection queue holds, for each lane.
  static constexpr std::uint32_t queued_packets = 2;

  Timing() = default;
  /// `config` has no "auto" left. Packets `interleave` unless each has a link to itself.
  Timing(const Config& config, bool interleave);

  /// From a grant until the next router can start on the packet, which takes `flits` flits.
  Cycle flight(std::uint32_t flits = 1) const { return grant + crossing * flits; }

  /// The rest of network.startup_cycles. It comes after a node has promised room for the packet,
  /// where it delays the packet but cannot act as a buffer.
  Cycle adapter = 0;
  Cycle head = 0;  ///< From a head's arrival to its grant, if nothing is in its way.
  /// Every router takes this long over a head, so it need not hear of its arrival any sooner.
  Cycle least_head = 0;
  Cycle grant = 0;      ///< The cycle of the grant itself, unless routing takes no time at all.
  Cycle crossing = 0;   ///< A flit's way over the switch and the link.
  Cycle period = 0;     ///< Between one flit and the next on a channel.
  Cycle credit = 0;     ///< From a grant until the router upstream can use the space.
  Cycle lookahead = 0;  ///< The least delay of anything between two routers.
};

}  // namespace weft::network
