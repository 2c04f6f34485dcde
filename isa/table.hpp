// The instruction table, which drives the decoder, the disassembler and the tests' generators.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/instruction.hpp"

namespace weft::isa {

struct Definition {
  std::string_view name;
  /// The operands as assembly shows them, a letter each. All other bits must equal `match`.
  ///
  ///   d s t    rd, rs1, rs2           D S T R  the same and rs3, as floating-point registers
  ///   i        I-type immediate       q        S-type offset
  ///   b j      branch and jump target u        upper immediate
  ///   < >      5- and 6-bit shift     c z      CSR number, and its 5-bit immediate
  ///   m        rounding mode          a f      ordering bits of an atomic, and of a fence
  std::string_view operands;
  std::uint32_t match;
  Operation operation;
  std::uint8_t bytes = 8;
};

std::span<const Definition> definitions();

/// The bits of an encoding that the operands occupy.
std::uint32_t operand_bits(const Definition& definition);

/// The definition of a 32-bit encoding, or null.
const Definition* find_definition(std::uint32_t encoding);

/// The 32-bit encoding that a compressed one stands for, or 0 if it is reserved.
std::uint32_t expand(std::uint16_t compressed);

}  // namespace weft::isa
