// An op is an instruction, decoded to the handler that executes it. Ops lie in runs, in the order
// in which they execute if no branch is taken. Each handler ends by jumping to the next one.
#pragma once

#include <cstdint>

#include "cpu/layout.hpp"
#include "cpu/state.hpp"
#include "isa/instruction.hpp"

namespace weft::cpu::decoded {

struct Context;
struct Op;

/// The addresses of a window at which an access of any width may start.
struct Range : Span {
  std::uintptr_t origin = 0;  ///< As in Window.
  std::uintptr_t ram_mask =
      0;  ///< All ones in ram, so that a hart's origin is added with no branch.
};

/// A hart's counters, less what an op's place in its run adds to them. So they change only at
/// jumps.
struct Counters {
  std::uint64_t cycle;         ///< Less Op::cycles_before.
  std::uint64_t instructions;  ///< Times the size of an op, less the op's address.
};

using Handler = void (*)(Op* op, State& state, Counters counters, Context& context);

struct Op {
  Handler handler;
  isa::Register rd = 0, rs1 = 0, rs2 = 0, rs3 = 0;
  std::int32_t immediate = 0;  ///< For floating point, the rounding mode.
  union {
    Op* target = nullptr;  ///< Of a direct jump, once it has been taken.
    const Range* range;    ///< That a load or store reached last.
  };
  std::uint32_t offset = 0;         ///< Of the instruction, in the layout's code.
  std::uint32_t cycles_before = 0;  ///< Of the earlier ops of its run.
};

}  // namespace weft::cpu::decoded
