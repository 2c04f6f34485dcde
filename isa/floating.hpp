// What the floating-point operations compute.
#pragma once

#include <cstdint>

#include "isa/instruction.hpp"

namespace weft::isa {

/// A single in a register has these bits set above it.
constexpr std::uint64_t nan_box = 0xffffffff00000000;

struct FloatResult {
  std::uint64_t value;  ///< For rd.
  std::uint8_t flags;   ///< To be added to fflags.
};

/// `a`, `b` and `c` are the contents of rs1, rs2 and rs3. `rounding` is one of the five modes.
FloatResult float_result(const Instruction& instruction, Rounding rounding, std::uint64_t a,
                         std::uint64_t b, std::uint64_t c);

}  // namespace weft::isa
