#include "network/topology/kinds/pm2i.hpp"

#include <bit>

#include "network/topology/kinds/kinds.hpp"

namespace weft::network {

Pm2i::Pm2i(std::uint32_t count) {
  const auto bits = static_cast<std::uint32_t>(std::countr_zero(count));
  add_nodes(count, bits > 0 ? 2 * bits - 1 : 0);
  for (NodeId node = 0; node < count; ++node) {
    for (std::uint32_t i = 0; i < bits; ++i) {
      join({node, 2 * i}, {(node + (1U << i)) & (count - 1), i + 1 < bits ? 2 * i + 1 : 2 * i});
    }
  }
}

// The number of digits in the difference's non-adjacent form, which is its shortest signed one.
std::optional<std::uint32_t> Pm2i::distance(RouterId from, NodeId to) const {
  const std::uint32_t ahead = (to - from) & (nodes() - 1);
  return std::popcount(((3 * ahead ^ ahead) >> 1) & (nodes() - 1));
}

// Only the links of step 1 join even nodes to odd ones.
std::optional<Bisection> Pm2i::bisection() const {
  return nodes() > 2 ? Bisection{nodes(), false} : Bisection{nodes() - 1};
}

TopologyKind kinds::pm2i() {
  return {"pm2i", "8",
          [](const Spec& spec) { return std::make_unique<Pm2i>(spec.nodes_power_of(2)); }};
}

}  // namespace weft::network
