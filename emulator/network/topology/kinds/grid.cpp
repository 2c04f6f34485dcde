#include "network/topology/kinds/grid.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <functional>
#include <numeric>

#include "network/topology/kinds/kinds.hpp"
#include "sim/error.hpp"

namespace weft::network {

Grid::Grid(Form form, const std::vector<std::uint32_t>& sides)
    : form_(form), sides_(sides.begin(), sides.end()) {
  add_nodes(std::accumulate(sides.begin(), sides.end(), 1U, std::multiplies<>()),
            sides.size() * (form == Form::hypercube ? 1 : 2));
  for (NodeId node = 0; node < nodes(); ++node) {
    std::uint32_t rest = node;
    std::uint32_t stride = 1;
    for (std::uint32_t dimension = 0; dimension < sides.size(); ++dimension) {
      const std::uint32_t at = sides_[dimension].take_digit(rest);
      const std::uint32_t last = sides[dimension] - 1;
      const bool wraps = form == Form::torus && last > 0;
      const PortId up = port(dimension, false);
      const PortId down = port(dimension, true);
      if (at < last || wraps) {
        connect({node, up}, {at < last ? node + stride : node - last * stride, down});
      }
      if (at > 0 || wraps) {
        connect({node, down}, {at > 0 ? node - stride : node + last * stride, up});
      }
      stride *= sides[dimension];
    }
  }
}

namespace {

std::unique_ptr<Topology> make_hypercube(const Spec& spec) {
  const std::uint32_t size = spec.nodes();
  if (!std::has_single_bit(size) && size <= Spec::most_dimensions) {
    // So small a number may have been meant as the dimension.
    constexpr std::array words{"three", "four", "five", "six", "seven", "eight", "nine", "ten"};
    throw sim::InputError(
        fmt::format("the node count must be a power of 2; {} nodes, or {} for {} dimensions?",
                    std::bit_floor(size + size / 3), 1U << size,
                    size - 3 < words.size() ? words[size - 3] : std::to_string(size)));
  }
  const auto dimensions = static_cast<std::size_t>(std::countr_zero(spec.nodes_power_of(2)));
  return std::make_unique<Grid>(Grid::Form::hypercube, std::vector(dimensions, 2U));
}

}  // namespace

TopologyKind kinds::hypercube() { return {"hypercube", "64", make_hypercube}; }

TopologyKind kinds::mesh() {
  return {"mesh", "8x8",
          [](const Spec& spec) { return std::make_unique<Grid>(Grid::Form::mesh, spec.shape()); }};
}

TopologyKind kinds::torus() {
  return {"torus", "8x8",
          [](const Spec& spec) { return std::make_unique<Grid>(Grid::Form::torus, spec.shape()); }};
}

TopologyKind kinds::ring() {
  return {"ring", "16", [](const Spec& spec) {
            return std::make_unique<Grid>(Grid::Form::torus, std::vector{spec.nodes()});
          }};
}

}  // namespace weft::network
