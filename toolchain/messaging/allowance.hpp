// How much of a node's message memory each of its peers may fill.
#pragma once

#include <weft/hardware.h>

#include "messaging/pool.hpp"
#include "messaging/wire.hpp"

namespace weft::messaging {

/// The credit that a fragment takes, in units of the pool.
constexpr unsigned cost(std::size_t bytes) { return Pool::units(sizeof(Arrival) + bytes); }
inline constexpr unsigned offer_cost = cost(sizeof(Transfer));

/// Programs count on a short send not waiting for its receive, which takes this much credit.
inline constexpr std::uint32_t useful_allowance = 16;

/// The credit that each peer starts with: an equal share of a quarter of the memory.
inline std::uint32_t allowance() {
  // On a larger machine, nodes count on not being flooded by all the others at once.
  constexpr std::size_t most_nodes_in_flood = 4096;
  const std::size_t nodes = weft_read(WEFT_NODES);
  const auto share =
      static_cast<std::uint32_t>(weft_read(WEFT_MESSAGE_MEMORY) / 4 / Pool::unit / nodes);
  const std::uint32_t floor = nodes > most_nodes_in_flood ? useful_allowance : offer_cost;
  return share < floor ? floor : share;
}

/// The most data in an active message that the allowance admits. DMA buffers are no longer, so that
/// there are enough for a message from every peer at once.
inline std::size_t longest_fragment() {
  const std::uint32_t units = allowance();
  if (units >= cost(fragment_bytes)) return fragment_bytes;
  return (units >= 3 ? 3 : 1) * Pool::unit - sizeof(Arrival);
}

}  // namespace weft::messaging
