// IEEE 754 arithmetic on integers, with RISC-V's choices: canonical NaNs, tininess after rounding,
// saturating conversions. Hosts differ in these, and lack rounding to nearest with ties away.
#pragma once

#include <cstdint>

#include "isa/instruction.hpp"

namespace weft::isa {

/// The bits of fflags.
namespace float_flag {
constexpr std::uint8_t inexact = 1, underflow = 2, overflow = 4, divide_by_zero = 8, invalid = 16;
constexpr std::uint8_t all = 31;
}  // namespace float_flag

/// A value before rounding. A finite one is significand * 2^exponent.
struct Real {
  enum class Kind { zero, finite, infinite, quiet_nan, signalling_nan };

  Kind kind;
  bool negative = false;
  int exponent = 0;
  __uint128_t significand = 0;  ///< If long and inexact, its lowest bit is set.

  static Real from_integer(std::uint64_t value, bool is_signed);
  bool is_nan() const { return kind >= Kind::quiet_nan; }
  Real operator-() const { return {kind, !negative, exponent, significand}; }
};

struct FloatFormat {
  int exponent_bits, fraction_bits;

  static constexpr FloatFormat of(unsigned bytes) {
    return bytes == 4 ? FloatFormat{8, 23} : FloatFormat{11, 52};
  }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr std::uint64_t least_normal() const { return std::uint64_t{1} << fraction_bits; }
  constexpr std::uint64_t sign() const { return least_normal() << exponent_bits; }
  constexpr std::uint64_t infinity() const { return sign() - least_normal(); }
  constexpr std::uint64_t canonical_nan() const { return infinity() | least_normal() >> 1; }

  Real unpack(std::uint64_t bits) const;
};

/// Does one instruction's arithmetic, and collects its flags.
class FloatUnit {
 public:
  explicit FloatUnit(Rounding rounding) : rounding_(rounding) {}

  Real add(Real a, Real b);
  Real multiply(const Real& a, const Real& b);
  Real divide(Real a, const Real& b);
  Real root(Real a);

  std::uint64_t round(const Real& value, FloatFormat format);
  std::uint64_t to_integer(const Real& value, unsigned bits, bool is_signed);

  /// Raises the invalid flag for a signalling NaN.
  bool any_nan(const Real& a, const Real& b);
  void raise(std::uint8_t flags) { flags_ |= flags; }
  std::uint8_t flags() const { return flags_; }

 private:
  struct Rounded {
    __uint128_t value;
    bool inexact;
  };

  Real invalid();
  Rounded drop_bits(const Real& value, int count) const;
  std::uint64_t round_finite(const Real& value, FloatFormat format);

  Rounding rounding_;
  std::uint8_t flags_ = 0;
};

}  // namespace weft::isa
