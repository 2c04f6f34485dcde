// Which guest registers live in host registers. The rest are used in place, in State.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/x86/flow_graph.hpp"
#include "isa/instruction.hpp"

namespace weft::cpu::x86 {

/// A slot stands for a host register: first the general ones, then the vector ones.
constexpr std::size_t integer_slots = 10, slot_count = 24;

struct Mapping {
  std::array<isa::Register, slot_count> guests;
  /// Floating-point state is loaded wherever this mapping holds. If not, the vector slots are those
  /// of the standard mapping, and they count only while State says that they are loaded.
  bool needs_floats = false;

  bool operator==(const Mapping&) const = default;

  /// slot_count if the register has none.
  std::size_t slot_of(isa::Register guest) const {
    std::size_t slot = guest < isa::first_float ? 0 : integer_slots;
    while (slot < slot_count && guests[slot] != guest) ++slot;
    return slot;
  }
};

/// Holds between regions, and outside loops. It has the registers that GCC picks first.
constexpr Mapping standard_mapping{{2,  8,  9,  10, 11, 12, 13, 14, 15, 18,  // sp, s0-s2, a0-a5
                                    32, 33, 34, 35, 40, 41, 42, 43, 44, 45,
                                    46, 47,    // ft0-3, fs0-1, fa0-5
                                    50, 51}};  // fs2-3

/// A mapping for each of the graph's loops.
std::vector<Mapping> allocate_registers(const FlowGraph& graph);

}  // namespace weft::cpu::x86
