// Short cuts through the host's floating point. Any IEEE 754 host gives RISC-V's result when it is
// an ordinary number and rounding is to nearest. The flags then follow from the values, so the
// host's own are never read. All other cases are left to floating.hpp.
//
// A file that uses these must be compiled with -ffp-contract=off.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "isa/bits.hpp"
#include "isa/floating.hpp"
#include "isa/instruction.hpp"

namespace weft::isa {

template <unsigned bytes>
using HostFloat = std::conditional_t<bytes == 4, float, double>;

struct HostResult {
  std::uint64_t value = 0;
  bool holds = false;  ///< If not, the short cut does not apply.
};

/// Which flags a short cut may leave unreported.
enum class Tolerate { nothing, inexact };

namespace host {

template <unsigned bytes>
HostFloat<bytes> from_register(std::uint64_t content) {
  if constexpr (bytes == 8) {
    return std::bit_cast<double>(content);
  } else {
    return std::bit_cast<float>(static_cast<std::uint32_t>(unbox(content, 4)));
  }
}
inline std::uint64_t to_register(double value) { return std::bit_cast<std::uint64_t>(value); }
inline std::uint64_t to_register(float value) {
  return std::bit_cast<std::uint32_t>(value) | nan_box;
}

/// Finite, and too large to have underflowed.
template <class Float>
bool is_ordinary(Float value) {
  constexpr FloatFormat format = FloatFormat::of(sizeof(Float));
  constexpr std::uint64_t least = format.least_normal() + 1;
  return (to_register(value) & (format.sign() - 1)) - least < format.infinity() - least;
}

/// Subtracting the larger operand again is always exact.
template <class Float>
bool is_sum(Float a, Float b, Float sum) {
  return sum - a == b && sum - b == a;
}

template <class Float>
bool is_product(Float a, Float b, Float product) {
  using Limits = std::numeric_limits<Float>;
  // Below this, the error of a product may itself underflow.
  constexpr Float least = Limits::min() / Limits::epsilon() / Limits::epsilon();
  if (product == 0 && (a == 0 || b == 0)) return std::isfinite(a + b);
  return std::abs(product) >= least && std::fma(a, b, -product) == 0;
}

template <Tolerate tolerate, class Float, class IsExact>
HostResult rounded(Float value, IsExact is_exact) {
  return {to_register(value), tolerate == Tolerate::inexact ? is_ordinary(value) : is_exact(value)};
}

template <Operation operation, Tolerate tolerate, class Float>
HostResult arithmetic(Float a, Float b, Float c) {
  using enum Operation;
  if constexpr (operation == float_add || operation == float_subtract) {
    if (operation == float_subtract) b = -b;
    return rounded<tolerate>(a + b, [=](Float sum) { return is_sum(a, b, sum); });
  } else if constexpr (operation == float_multiply) {
    return rounded<tolerate>(a * b, [=](Float product) { return is_product(a, b, product); });
  } else if constexpr (operation == float_divide) {
    return rounded<tolerate>(a / b, [=](Float quotient) { return is_product(quotient, b, a); });
  } else if constexpr (operation == float_root) {
    return rounded<tolerate>(std::sqrt(a), [=](Float root) { return is_product(root, root, a); });
  } else {
    if (operation == float_negated_multiply_subtract || operation == float_negated_multiply_add)
      a = -a;
    if (operation == float_multiply_subtract || operation == float_negated_multiply_add) c = -c;
    if constexpr (tolerate == Tolerate::inexact) {
      const Float value = std::fma(a, b, c);
      return {to_register(value), is_ordinary(value)};
    } else {
      const Float product = a * b, sum = product + c;
      return {to_register(sum), is_sum(product, c, sum) && is_product(a, b, product)};
    }
  }
}

/// What rounding adds to an integer from which `fraction` was cut.
inline std::int64_t adjustment(std::int64_t whole, double fraction, Rounding rounding) {
  const std::int64_t away = fraction < 0 ? -1 : 1;
  switch (rounding) {
    case Rounding::to_zero:
      return 0;
    case Rounding::down:
      return fraction < 0 ? away : 0;
    case Rounding::up:
      return fraction > 0 ? away : 0;
    case Rounding::nearest_away:
      return std::abs(fraction) >= 0.5 ? away : 0;
    default:
      return std::abs(fraction) > 0.5 || (std::abs(fraction) == 0.5 && whole % 2 != 0) ? away : 0;
  }
}

template <Operation operation, Tolerate tolerate>
HostResult to_integer(double value, Rounding rounding) {
  using enum Operation;
  constexpr bool is_word = operation == float_to_int32 || operation == float_to_uint32;
  constexpr bool is_signed = operation == float_to_int32 || operation == float_to_int64;
  constexpr double limit = !is_word ? 0x1p63 : is_signed ? 0x1p31 - 1 : 0x1p32 - 1;
  if (!(value < limit && value >= (is_signed ? -limit : 0))) return {};
  const auto whole = static_cast<std::int64_t>(value);
  const double fraction = value - static_cast<double>(whole);
  const auto result = static_cast<std::uint64_t>(whole + adjustment(whole, fraction, rounding));
  return {is_word ? sign_extend(result, 32) : result,
          tolerate == Tolerate::inexact || fraction == 0};
}

template <Operation operation, Tolerate tolerate, class Float>
HostResult from_integer(std::uint64_t content) {
  using enum Operation;
  if (operation == float_from_int32) content = sign_extend(content, 32);
  if (operation == float_from_uint32) content = zero_extend(content, 32);
  const auto value = static_cast<std::int64_t>(content);
  constexpr std::int64_t exact = std::int64_t{1} << std::numeric_limits<Float>::digits;
  return {to_register(static_cast<Float>(value)),
          (operation != float_from_uint64 || value >= 0) &&
              (tolerate == Tolerate::inexact || (-exact <= value && value <= exact))};
}

}  // namespace host

/// `a`, `b` and `c` are the contents of rs1, rs2 and rs3. A conversion to an integer uses
/// `rounding`, and all else rounds to nearest.
template <Operation operation, unsigned bytes, Tolerate tolerate>
HostResult host_result(Rounding rounding, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  using enum Operation;
  using Float = HostFloat<bytes>;
  const Float x = host::from_register<bytes>(a), y = host::from_register<bytes>(b);
  constexpr std::uint64_t box = bytes == 4 ? nan_box : 0;
  if constexpr (operation <= float_negated_multiply_add) {
    return host::arithmetic<operation, tolerate>(x, y, host::from_register<bytes>(c));
  } else if constexpr (operation == float_resize) {
    const double from = host::from_register<12 - bytes>(a);
    return host::rounded<tolerate>(static_cast<Float>(from), [=](double to) { return to == from; });
  } else if constexpr (operation <= float_to_uint64) {
    return host::to_integer<operation, tolerate>(x, rounding);
  } else if constexpr (operation <= float_from_uint64) {
    return host::from_integer<operation, tolerate, Float>(a);
  } else if constexpr (operation <= float_xor_sign) {
    return {inject_sign(operation, bytes, a, b) | box, true};
  } else if constexpr (operation <= float_max) {
    // Equal operands may be zeros of either sign.
    return {(x < y) == (operation == float_min) ? a : b, x < y || y < x || (a == b && x == y)};
  } else if constexpr (operation <= float_less_equal) {
    const bool is_true = operation == float_equal  ? x == y
                         : operation == float_less ? x < y
                                                   : x <= y;
    return {is_true ? 1U : 0U, !std::isunordered(x, y)};
  } else if constexpr (operation == float_classify) {
    return {classify(bytes, a), true};
  } else {
    return {operation == float_to_bits ? sign_extend(a, 8 * bytes) : a | box, true};
  }
}

}  // namespace weft::isa
