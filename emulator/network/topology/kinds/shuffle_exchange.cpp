#include "network/topology/kinds/shuffle_exchange.hpp"

#include <bit>

#include "network/topology/kinds/kinds.hpp"

namespace weft::network {

ShuffleExchange::ShuffleExchange(std::uint32_t count)
    : bits_(static_cast<std::uint32_t>(std::countr_zero(count))) {
  add_nodes(count, 2);
  if (count == 1) return;
  for (NodeId node = 0; node < count; ++node) {
    connect({node, exchange}, {node ^ 1, exchange});
    if (rotated(node, 1) != node) connect({node, shuffle}, {rotated(node, 1), shuffle});
  }
}

ShuffleExchange::Way ShuffleExchange::way(NodeId from, NodeId to,
                                          std::uint32_t most_shuffles) const {
  Way best{0, ~0U};
  for (std::uint32_t shuffles = 0; shuffles <= most_shuffles && shuffles < best.hops; ++shuffles) {
    // Only the bits that have passed through place 0 can have been flipped.
    const std::uint32_t flips = from ^ to;
    const std::uint32_t hops = shuffles + static_cast<std::uint32_t>(std::popcount(flips));
    if (flips < (2ULL << shuffles) && hops < best.hops) best = {shuffles, hops};
    if (bits_ > 0) from = rotated(from, 1);
  }
  return best;
}

TopologyKind kinds::shuffle_exchange() {
  return {"shuffle-exchange", "8", [](const Spec& spec) {
            return std::make_unique<ShuffleExchange>(spec.nodes_power_of(2));
          }};
}

}  // namespace weft::network
