#include "isa/bits.hpp"
#include "isa/instruction.hpp"
#include "isa/table.hpp"

namespace weft::isa {
namespace {

std::uint64_t immediate_of(char operand, std::uint32_t word) {
  switch (operand) {
    case 'i':
      return sign_extend(field(word, 31, 20), 12);
    case 'q':
      return sign_extend(field(word, 31, 25, 5) | field(word, 11, 7), 12);
    case 'b':
      return sign_extend(field(word, 31, 31, 12) | field(word, 7, 7, 11) | field(word, 30, 25, 5) |
                             field(word, 11, 8, 1),
                         13);
    case 'j':
      return sign_extend(field(word, 31, 31, 20) | field(word, 19, 12, 12) |
                             field(word, 20, 20, 11) | field(word, 30, 21, 1),
                         21);
    case 'u':
      return field(word, 31, 12, 12);
    case '<':
    case '>':
      return field(word, 25, 20);
    case 'z':
      return field(word, 19, 15);
    default:
      return 0;
  }
}

void decode_operand(char operand, std::uint32_t word, Instruction& instruction) {
  const auto register_at = [&](unsigned low) {
    return static_cast<Register>(field(word, low + 4, low) + (operand < 'a' ? first_float : 0U));
  };
  switch (operand) {
    case 'd':
    case 'D':
      instruction.rd = register_at(7);
      break;
    case 's':
    case 'S':
      instruction.rs1 = register_at(15);
      break;
    case 't':
    case 'T':
      instruction.rs2 = register_at(20);
      break;
    case 'R':
      instruction.rs3 = register_at(27);
      break;
    case 'm':
      instruction.rounding = static_cast<Rounding>(field(word, 14, 12));
      break;
    case 'c':
      instruction.csr = static_cast<std::uint16_t>(field(word, 31, 20));
      break;
    default:
      instruction.immediate |= static_cast<std::int32_t>(immediate_of(operand, word));
  }
}

}  // namespace

Instruction decode(std::uint32_t encoding) {
  Instruction instruction;
  instruction.length = static_cast<std::uint8_t>(length_of(encoding));
  if (instruction.length == 2) encoding = expand(static_cast<std::uint16_t>(encoding));
  if (const Definition* definition = find_definition(encoding)) {
    instruction.operation = definition->operation;
    instruction.bytes = definition->bytes;
    for (const char operand : definition->operands) decode_operand(operand, encoding, instruction);
  }
  return instruction;
}

}  // namespace weft::isa
