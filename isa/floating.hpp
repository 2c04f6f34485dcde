// What the floating-point operations compute.
#pragma once

#include <cstdint>

#include "isa/bits.hpp"
#include "isa/ieee754.hpp"
#include "isa/instruction.hpp"

namespace weft::isa {

/// A single in a register has these bits set above it.
constexpr std::uint64_t nan_box = 0xffffffff00000000;

/// A single that is not properly boxed counts as a NaN.
constexpr std::uint64_t unbox(std::uint64_t content, unsigned bytes) {
  if (bytes == 8) return content;
  return content >= nan_box ? content - nan_box : FloatFormat::of(4).canonical_nan();
}

/// What a load of any kind leaves in its register, for these bytes of memory.
constexpr std::uint64_t loaded_value(const Instruction& load, std::uint64_t bytes) {
  if (load.operation == Operation::load) return sign_extend(bytes, 8U * load.bytes);
  return load.operation == Operation::load_float && load.bytes == 4 ? bytes | nan_box : bytes;
}

/// The result, without a box, of one of the three operations that replace the sign of `a`.
constexpr std::uint64_t inject_sign(Operation operation, unsigned bytes, std::uint64_t a,
                                    std::uint64_t b) {
  const std::uint64_t sign = FloatFormat::of(bytes).sign(), value = unbox(a, bytes);
  std::uint64_t source = unbox(b, bytes);
  if (operation == Operation::float_negate_sign) source = ~source;
  if (operation == Operation::float_xor_sign) source ^= value;
  return (value & ~sign) | (source & sign);
}

constexpr std::uint64_t classify(unsigned bytes, std::uint64_t content) {
  const FloatFormat format = FloatFormat::of(bytes);
  const std::uint64_t bits = unbox(content, bytes), magnitude = bits & ~format.sign();
  if (magnitude > format.infinity()) return magnitude >= format.canonical_nan() ? 1U << 9 : 1U << 8;
  // Zeros are the middle two of eight bits; subnormals, normals and infinities lie further out.
  unsigned distance = magnitude < format.least_normal() ? 1 : 2;
  if (magnitude == 0) distance = 0;
  if (magnitude == format.infinity()) distance = 3;
  return 1U << (bits == magnitude ? 4 + distance : 3 - distance);
}

struct FloatResult {
  std::uint64_t value;  ///< For rd.
  std::uint8_t flags;   ///< To be added to fflags.
};

/// `a`, `b` and `c` are the contents of rs1, rs2 and rs3. `rounding` is one of the five modes.
FloatResult float_result(const Instruction& instruction, Rounding rounding, std::uint64_t a,
                         std::uint64_t b, std::uint64_t c);

}  // namespace weft::isa
