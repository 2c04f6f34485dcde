#include "isa/ieee754.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace weft::isa {
namespace {

using Wide = __uint128_t;
using enum Real::Kind;

int width_of(Wide value) {
  const auto high = static_cast<std::uint64_t>(value >> 64);
  return high != 0 ? 128 - std::countl_zero(high)
                   : 64 - std::countl_zero(static_cast<std::uint64_t>(value));
}

/// Makes the significand 126 bits long, which leaves room for a carry.
void widen(Real& value) {
  const int shift = 126 - width_of(value.significand);
  value.significand <<= shift;
  value.exponent -= shift;
}

/// Shifts right, and sets the lowest bit if any set bit was lost.
Wide shift_sticky(Wide value, int count) {
  if (count >= 128) return value != 0;
  return value >> count | Wide{value >> count << count != value};
}

}  // namespace

Real Real::from_integer(std::uint64_t value, bool is_signed) {
  const bool negative = is_signed && value >> 63 != 0;
  return {value == 0 ? zero : Kind::finite, negative, 0,
          std::uint64_t{negative ? 0 - value : value}};
}

Real FloatFormat::unpack(std::uint64_t bits) const {
  const bool negative = (bits & sign()) != 0;
  const std::uint64_t magnitude = bits & (sign() - 1), fraction = bits & (least_normal() - 1);
  if (magnitude == 0) return {zero, negative};
  if (magnitude == infinity()) return {infinite, negative};
  if (magnitude > infinity()) return {magnitude >= canonical_nan() ? quiet_nan : signalling_nan};
  const auto biased = static_cast<int>(magnitude >> fraction_bits);
  return {Real::Kind::finite, negative, std::max(biased, 1) - bias() - fraction_bits,
          biased == 0 ? fraction : fraction | least_normal()};
}

bool FloatUnit::any_nan(const Real& a, const Real& b) {
  if (a.kind == signalling_nan || b.kind == signalling_nan) raise(float_flag::invalid);
  return a.is_nan() || b.is_nan();
}

Real FloatUnit::invalid() {
  raise(float_flag::invalid);
  return {quiet_nan};
}

Real FloatUnit::add(Real a, Real b) {
  const bool opposed = a.negative != b.negative;
  const Real cancelled{zero, rounding_ == Rounding::down};
  if (any_nan(a, b)) return {quiet_nan};
  if (opposed && a.kind == infinite && b.kind == infinite) return invalid();
  if (opposed && a.kind == zero && b.kind == zero) return cancelled;
  if (a.kind == infinite || b.kind == zero) return a;
  if (b.kind == infinite || a.kind == zero) return b;

  widen(a);
  widen(b);
  if (std::pair(a.exponent, a.significand) < std::pair(b.exponent, b.significand)) std::swap(a, b);
  const Wide smaller = shift_sticky(b.significand, a.exponent - b.exponent);
  a.significand = opposed ? a.significand - smaller : a.significand + smaller;
  return a.significand == 0 ? cancelled : a;
}

Real FloatUnit::multiply(const Real& a, const Real& b) {
  const bool negative = a.negative != b.negative, any_zero = a.kind == zero || b.kind == zero;
  if (any_nan(a, b)) return {quiet_nan};
  if (a.kind == infinite || b.kind == infinite)
    return any_zero ? invalid() : Real{infinite, negative};
  if (any_zero) return {zero, negative};
  return {Real::Kind::finite, negative, a.exponent + b.exponent, a.significand * b.significand};
}

Real FloatUnit::divide(Real a, const Real& b) {
  const bool negative = a.negative != b.negative;
  if (any_nan(a, b)) return {quiet_nan};
  if (a.kind == b.kind && a.kind != Real::Kind::finite) return invalid();
  if (a.kind == zero || b.kind == infinite) return {zero, negative};
  if (a.kind == infinite) return {infinite, negative};
  if (b.kind == zero) {
    raise(float_flag::divide_by_zero);
    return {infinite, negative};
  }
  widen(a);
  const Wide quotient = a.significand / b.significand;
  return {a.kind, negative, a.exponent - b.exponent,
          quotient | Wide{quotient * b.significand != a.significand}};
}

Real FloatUnit::root(Real a) {
  if (a.is_nan() || a.kind == zero) return a;
  if (a.negative) return invalid();
  if (a.kind == infinite) return a;
  widen(a);
  if (a.exponent % 2 != 0) {
    a.significand >>= 1;
    ++a.exponent;
  }
  std::uint64_t result = 0;
  for (std::uint64_t bit = std::uint64_t{1} << 62; bit != 0; bit >>= 1) {
    if (Wide{result | bit} * (result | bit) <= a.significand) result |= bit;
  }
  return {a.kind, false, a.exponent / 2, result | Wide{Wide{result} * result != a.significand}};
}

FloatUnit::Rounded FloatUnit::drop_bits(const Real& value, int count) const {
  // Two bits stay below the result: one for a half, and one for anything less.
  const Wide guarded =
      count >= 2 ? shift_sticky(value.significand, count - 2) : value.significand << (2 - count);
  const Wide kept = guarded >> 2;
  const auto lost = static_cast<unsigned>(guarded & 3);
  const auto rounds_away = [&] {
    switch (rounding_) {
      case Rounding::nearest_even:
        return lost + (kept & 1) > 2;
      case Rounding::nearest_away:
        return lost >= 2;
      case Rounding::down:
        return lost != 0 && value.negative;
      case Rounding::up:
        return lost != 0 && !value.negative;
      default:
        return false;
    }
  };
  return {kept + Wide{rounds_away()}, lost != 0};
}

std::uint64_t FloatUnit::round_finite(const Real& value, FloatFormat format) {
  const int precision = format.fraction_bits + 1, width = width_of(value.significand);
  const int biased = value.exponent + width - 1 + format.bias();
  const int subnormal_shift = std::max(1 - biased, 0);
  const Rounded rounded = drop_bits(value, width - precision + subnormal_shift);
  if (rounded.inexact) {
    raise(float_flag::inexact);
    const bool tiny =
        biased < 0 || (biased == 0 && drop_bits(value, width - precision).value >> precision == 0);
    if (tiny) raise(float_flag::underflow);
  }
  // The leading bit of the significand, and any carry out of it, add to the exponent.
  const Wide bits =
      (static_cast<Wide>(biased + subnormal_shift - 1) << format.fraction_bits) + rounded.value;
  if (bits < format.infinity()) return static_cast<std::uint64_t>(bits);

  raise(float_flag::overflow | float_flag::inexact);
  const bool inwards = rounding_ == Rounding::to_zero ||
                       rounding_ == (value.negative ? Rounding::up : Rounding::down);
  return inwards ? format.infinity() - 1 : format.infinity();
}

std::uint64_t FloatUnit::round(const Real& value, FloatFormat format) {
  if (any_nan(value, value)) return format.canonical_nan();
  const std::uint64_t sign = value.negative ? format.sign() : 0;
  if (value.kind == zero) return sign;
  return sign | (value.kind == infinite ? format.infinity() : round_finite(value, format));
}

std::uint64_t FloatUnit::to_integer(const Real& value, unsigned bits, bool is_signed) {
  if (value.kind == zero) return 0;
  const std::uint64_t largest = ~std::uint64_t{0} >> (64 - bits + (is_signed ? 1 : 0));
  const std::uint64_t limit = !value.negative ? largest : is_signed ? largest + 1 : 0;
  std::uint64_t magnitude = limit;
  std::uint8_t flags = float_flag::invalid;
  if (value.kind == Real::Kind::finite && value.exponent < 64) {
    const Rounded rounded = drop_bits(value, -value.exponent);
    if (rounded.value <= limit) {
      magnitude = static_cast<std::uint64_t>(rounded.value);
      flags = rounded.inexact ? float_flag::inexact : 0;
    }
  }
  raise(flags);
  return value.negative ? -magnitude : magnitude;
}

}  // namespace weft::isa
