#include "isa/floating.hpp"

#include "isa/bits.hpp"
#include "isa/ieee754.hpp"

namespace weft::isa {
namespace {

using enum Operation;

struct Operand {
  Operand(std::uint64_t content, unsigned bytes)
      : bits(unbox(content, bytes)), value(FloatFormat::of(bytes).unpack(bits)) {}

  std::uint64_t bits;
  Real value;
};

/// Orders numbers, with -0 below +0.
bool is_below(const Operand& a, const Operand& b) {
  if (a.value.negative != b.value.negative) return a.value.negative;
  return a.value.negative ? a.bits > b.bits : a.bits < b.bits;
}

bool compare(FloatUnit& unit, Operation operation, const Operand& a, const Operand& b) {
  if (unit.any_nan(a.value, b.value)) {
    if (operation != float_equal) unit.raise(float_flag::invalid);
    return false;
  }
  const bool both_zero = a.value.kind == Real::Kind::zero && b.value.kind == Real::Kind::zero;
  if (both_zero || a.bits == b.bits) return operation != float_less;
  return operation != float_equal && is_below(a, b);
}

std::uint64_t extreme(FloatUnit& unit, FloatFormat format, bool least, const Operand& a,
                      const Operand& b) {
  if (!unit.any_nan(a.value, b.value)) return is_below(a, b) == least ? a.bits : b.bits;
  if (!a.value.is_nan()) return a.bits;
  return b.value.is_nan() ? format.canonical_nan() : b.bits;
}

std::uint64_t evaluate(FloatUnit& unit, const Instruction& instruction, std::uint64_t rs1,
                       std::uint64_t rs2, std::uint64_t rs3) {
  const unsigned bytes = instruction.bytes;
  const FloatFormat format = FloatFormat::of(bytes);
  const Operand a(rs1, instruction.operation == float_resize ? 12 - bytes : bytes), b(rs2, bytes);
  const auto rounded = [&](const Real& value) { return unit.round(value, format); };
  const auto fused = [&](bool negate_product, bool negate_addend) {
    const Real product = unit.multiply(a.value, b.value), addend = Operand(rs3, bytes).value;
    return rounded(unit.add(negate_product ? -product : product, negate_addend ? -addend : addend));
  };

  switch (instruction.operation) {
    case float_add:
      return rounded(unit.add(a.value, b.value));
    case float_subtract:
      return rounded(unit.add(a.value, -b.value));
    case float_multiply:
      return rounded(unit.multiply(a.value, b.value));
    case float_divide:
      return rounded(unit.divide(a.value, b.value));
    case float_root:
      return rounded(unit.root(a.value));
    case float_multiply_add:
      return fused(false, false);
    case float_multiply_subtract:
      return fused(false, true);
    case float_negated_multiply_subtract:
      return fused(true, false);
    case float_negated_multiply_add:
      return fused(true, true);
    case float_resize:
      return rounded(a.value);
    case float_to_int32:
      return sign_extend(unit.to_integer(a.value, 32, true), 32);
    case float_to_uint32:
      return sign_extend(unit.to_integer(a.value, 32, false), 32);
    case float_to_int64:
      return unit.to_integer(a.value, 64, true);
    case float_to_uint64:
      return unit.to_integer(a.value, 64, false);
    case float_from_int32:
      return rounded(Real::from_integer(sign_extend(rs1, 32), true));
    case float_from_uint32:
      return rounded(Real::from_integer(zero_extend(rs1, 32), false));
    case float_from_int64:
      return rounded(Real::from_integer(rs1, true));
    case float_from_uint64:
      return rounded(Real::from_integer(rs1, false));
    case float_copy_sign:
    case float_negate_sign:
    case float_xor_sign:
      return inject_sign(instruction.operation, bytes, rs1, rs2);
    case float_min:
      return extreme(unit, format, true, a, b);
    case float_max:
      return extreme(unit, format, false, a, b);
    case float_equal:
    case float_less:
    case float_less_equal:
      return compare(unit, instruction.operation, a, b) ? 1 : 0;
    case float_classify:
      return classify(bytes, rs1);
    default:
      return sign_extend(rs1, 8 * bytes);  // A move between the register files.
  }
}

}  // namespace

FloatResult float_result(const Instruction& instruction, Rounding rounding, std::uint64_t a,
                         std::uint64_t b, std::uint64_t c) {
  FloatUnit unit(rounding);
  std::uint64_t value = evaluate(unit, instruction, a, b, c);
  if (instruction.rd >= first_float && instruction.bytes == 4) value |= nan_box;
  return {value, unit.flags()};
}

}  // namespace weft::isa
