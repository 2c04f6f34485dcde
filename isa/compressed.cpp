// The C extension: each 16-bit instruction is another spelling of a 32-bit one.
#include <array>

#include "isa/bits.hpp"
#include "isa/table.hpp"

namespace weft::isa {
namespace {

using Word = std::uint32_t;

constexpr Word reserved = 0;
constexpr Word lui = 0x37, jal = 0x6f, jalr = 0x67, beq = 0x63, bne = 0x1063, ebreak = 0x100073;
constexpr Word lw = 0x2003, ld = 0x3003, fld = 0x3007, sw = 0x2023, sd = 0x3023, fsd = 0x3027;
constexpr Word addi = 0x13, addiw = 0x1b, andi = 0x7013, add = 0x33;
constexpr Word slli = 0x1013, srli = 0x5013, srai = 0x40005013;
/// sub, xor, or, and, subw, addw.
constexpr std::array<Word, 6> arithmetic{0x40000033, 0x4033, 0x6033, 0x7033, 0x4000003b, 0x3b};

Word signed_field(Word value, unsigned bits) { return static_cast<Word>(sign_extend(value, bits)); }

/// An I-type instruction, or an R-type one with rs2 as `operand`.
Word with_result(Word match, Word rd, Word rs1, Word operand) {
  return match | rd << 7 | rs1 << 15 | operand << 20;
}

Word store(Word match, Word base, Word source, Word offset) {
  return match | base << 15 | source << 20 | field(offset, 11, 5, 25) | field(offset, 4, 0, 7);
}

Word branch(Word match, Word c) {
  const Word offset = signed_field(field(c, 12, 12, 8) | field(c, 11, 10, 3) | field(c, 6, 5, 6) |
                                       field(c, 4, 3, 1) | field(c, 2, 2, 5),
                                   9);
  return match | (8 + field(c, 9, 7)) << 15 | field(offset, 12, 12, 31) | field(offset, 10, 5, 25) |
         field(offset, 4, 1, 8) | field(offset, 11, 11, 7);
}

Word jump(Word c) {
  const Word offset = signed_field(field(c, 12, 12, 11) | field(c, 11, 11, 4) | field(c, 10, 9, 8) |
                                       field(c, 8, 8, 10) | field(c, 7, 7, 6) | field(c, 6, 6, 7) |
                                       field(c, 5, 3, 1) | field(c, 2, 2, 5),
                                   12);
  return jal | field(offset, 20, 20, 31) | field(offset, 10, 1, 21) | field(offset, 11, 11, 20) |
         field(offset, 19, 12, 12);
}

Word small_immediate(Word c) { return field(c, 12, 12, 5) | field(c, 6, 2); }

Word quadrant0(Word c) {
  const Word data = 8 + field(c, 4, 2), base = 8 + field(c, 9, 7);
  const Word word_offset = field(c, 12, 10, 3) | field(c, 6, 6, 2) | field(c, 5, 5, 6);
  const Word double_offset = field(c, 12, 10, 3) | field(c, 6, 5, 6);
  switch (field(c, 15, 13)) {
    case 0: {
      const Word offset =
          field(c, 12, 11, 4) | field(c, 10, 7, 6) | field(c, 6, 6, 2) | field(c, 5, 5, 3);
      return offset == 0 ? reserved : with_result(addi, data, stack_pointer, offset);
    }
    case 1:
      return with_result(fld, data, base, double_offset);
    case 2:
      return with_result(lw, data, base, word_offset);
    case 3:
      return with_result(ld, data, base, double_offset);
    case 5:
      return store(fsd, base, data, double_offset);
    case 6:
      return store(sw, base, data, word_offset);
    case 7:
      return store(sd, base, data, double_offset);
    default:
      return reserved;
  }
}

Word short_register_arithmetic(Word c) {
  const Word rd = 8 + field(c, 9, 7);
  switch (field(c, 11, 10)) {
    case 0:
      return with_result(srli, rd, rd, small_immediate(c));
    case 1:
      return with_result(srai, rd, rd, small_immediate(c));
    case 2:
      return with_result(andi, rd, rd, signed_field(small_immediate(c), 6));
    default:
      const Word index = field(c, 12, 12, 2) | field(c, 6, 5);
      if (index >= arithmetic.size()) return reserved;
      return with_result(arithmetic[index], rd, rd, 8 + field(c, 4, 2));
  }
}

Word quadrant1(Word c) {
  const Word rd = field(c, 11, 7), immediate = signed_field(small_immediate(c), 6);
  switch (field(c, 15, 13)) {
    case 0:
      return with_result(addi, rd, rd, immediate);
    case 1:
      return rd == 0 ? reserved : with_result(addiw, rd, rd, immediate);
    case 2:
      return with_result(addi, rd, 0, immediate);
    case 3:
      if (immediate == 0) return reserved;
      if (rd != stack_pointer) return lui | rd << 7 | immediate << 12;
      return with_result(addi, rd, rd,
                         signed_field(field(c, 12, 12, 9) | field(c, 6, 6, 4) | field(c, 5, 5, 6) |
                                          field(c, 4, 3, 7) | field(c, 2, 2, 5),
                                      10));
    case 4:
      return short_register_arithmetic(c);
    case 5:
      return jump(c);
    case 6:
      return branch(beq, c);
    default:
      return branch(bne, c);
  }
}

Word quadrant2(Word c) {
  const Word rd = field(c, 11, 7), rs2 = field(c, 6, 2), bit12 = field(c, 12, 12);
  const Word load_word = bit12 << 5 | field(c, 6, 4, 2) | field(c, 3, 2, 6);
  const Word load_double = bit12 << 5 | field(c, 6, 5, 3) | field(c, 4, 2, 6);
  const Word store_double = field(c, 12, 10, 3) | field(c, 9, 7, 6);
  switch (field(c, 15, 13)) {
    case 0:
      return with_result(slli, rd, rd, small_immediate(c));
    case 1:
      return with_result(fld, rd, stack_pointer, load_double);
    case 2:
      return rd == 0 ? reserved : with_result(lw, rd, stack_pointer, load_word);
    case 3:
      return rd == 0 ? reserved : with_result(ld, rd, stack_pointer, load_double);
    case 4:
      if (rs2 != 0) return with_result(add, rd, bit12 != 0 ? rd : 0, rs2);
      if (rd != 0) return with_result(jalr, bit12 != 0 ? return_address : 0, rd, 0);
      return bit12 != 0 ? ebreak : reserved;
    case 5:
      return store(fsd, stack_pointer, rs2, store_double);
    case 6:
      return store(sw, stack_pointer, rs2, field(c, 12, 9, 2) | field(c, 8, 7, 6));
    default:
      return store(sd, stack_pointer, rs2, store_double);
  }
}

}  // namespace

std::uint32_t expand(std::uint16_t compressed) {
  switch (compressed & 3) {
    case 0:
      return quadrant0(compressed);
    case 1:
      return quadrant1(compressed);
    default:
      return quadrant2(compressed);
  }
}

}  // namespace weft::isa
