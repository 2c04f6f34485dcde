#include "cpu/stack_limit.hpp"

namespace weft::cpu {
namespace {

/// Clang makes room for a variable array by subtracting into another register, which it then moves
/// to the stack pointer. Instructions have no boundaries to go back by, so this tries all
/// halfwords.
bool follows_subtraction(const Layout& layout, Address pc, isa::Register result) {
  constexpr Address look_back_bytes = 16;
  for (Address back = 2; back <= look_back_bytes; back += 2) {
    const std::optional<std::uint32_t> encoding = layout.fetch_from_image(pc - back);
    if (!encoding) break;
    const isa::Instruction earlier = isa::decode(*encoding);
    if (earlier.operation == isa::Operation::subtract && earlier.rd == result) return true;
  }
  return false;
}

}  // namespace

bool overflows_stack(const State& state, const Layout& layout,
                     const isa::Instruction& instruction) {
  if (state.privilege != Privilege::user || state.stack_limit == 0) return false;
  // The address of another stack is not computed from a place in this one.
  for (const isa::Register source : {instruction.rs1, instruction.rs2}) {
    if (!is_below_stack_limit(state, state.registers[source])) return true;
  }
  const bool is_move = instruction.operation == isa::Operation::add && instruction.immediate == 0 &&
                       (instruction.rs1 == 0) != (instruction.rs2 == 0);
  return is_move && follows_subtraction(layout, state.pc, instruction.rs1 | instruction.rs2);
}

}  // namespace weft::cpu
