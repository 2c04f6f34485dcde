// Which guest registers live in host registers. The rest are used in place, in State.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/x86/flow_graph.hpp"
#include "isa/instruction.hpp"

namespace weft::cpu::x86 {

/// A slot stands for a host register: first the general ones, then the vector ones. The last 16 of
/// those exist only with AVX-512.
constexpr std::size_t integer_slots = 10, avx2_slots = 24, most_slots = 40;

struct Mapping {
  std::array<isa::Register, most_slots> guests;
  std::size_t slots;  ///< That the host has.
  /// Floating-point state is loaded wherever this mapping holds. If not, the vector slots are those
  /// of the standard mapping, and they count only while State says that they are loaded.
  bool needs_floats = false;

  bool operator==(const Mapping&) const = default;

  std::optional<std::size_t> slot_of(isa::Register guest) const {
    const bool is_float = guest >= isa::first_float;
    const std::size_t end = is_float ? slots : integer_slots;
    for (std::size_t slot = is_float ? integer_slots : 0; slot < end; ++slot) {
      if (guests[slot] == guest) return slot;
    }
    return std::nullopt;
  }
};

/// Holds between regions, and outside loops. It has the registers that GCC picks first.
constexpr Mapping standard_mapping(std::size_t slots) {
  // clang-format off
  return {{2, 8, 9, 10, 11, 12, 13, 14, 15, 18,                     // sp, s0-2, a0-5
           32, 33, 34, 35, 40, 41, 42, 43, 44, 45, 46, 47, 50, 51,  // ft0-3, fs0-3, fa0-5
           36, 37, 38, 39, 60, 61, 62, 63, 48, 49,                  // ft4-11, fa6-7
           52, 53, 54, 55, 56, 57},                                 // fs4-9
          slots};
  // clang-format on
}

/// A mapping for each of the graph's loops.
std::vector<Mapping> allocate_registers(const FlowGraph& graph, const Mapping& standard);

}  // namespace weft::cpu::x86
