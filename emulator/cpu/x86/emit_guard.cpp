// The guard of a loop's fast copy.
#include "cpu/x86/emitter.hpp"
#include "isa/ieee754.hpp"

namespace weft::cpu::x86 {

/// Goes on into the fast copy if what that takes for granted holds, and otherwise to `ordinary`.
void Emitter::emit_guard(const FastLoop& loop, const Label& ordinary) {
  for (const FastLoop::Check& check : loop.checks) {
    try_windows(
        candidate_windows(*check.access, access_of(*check.access), false), emit_sum(check.base),
        check.reach, [](const Window&) {}, ordinary);
  }

  // The work that the fast copy believes it has put off must leave these as they are.
  if (loop.saves_flags_in != 0) a_.mov(field::saved_mxcsr, 0);
  const RegisterSet carried = loop.parts.front().deferrable & ~loop.dead;
  for (Register guest = 1; guest < isa::register_count; ++guest) {
    if (loop.boxed[guest]) jump_if_unboxed(guest, ordinary);
    if (!carried[guest]) continue;
    if (guest < isa::first_float) {
      const Gp value = source_register(guest, rcx);
      a_.movsxd(rax, value.r32());
      a_.cmp(rax, value);
      a_.jne(ordinary);
    } else {
      // Comparing a signalling NaN as a number would raise a flag.
      a_.vmovq(rax, float_register(guest, xmm0));
      a_.add(rax, rax);
      a_.cmp(rax, constant(2 * isa::FloatFormat::of(8).infinity()));
      a_.ja(ordinary);
    }
  }
}

/// Returns a register that holds the sum. Uses rax and rcx.
Gp Emitter::emit_sum(const Linear::Factors& factors) {
  std::optional<Gp> sum;
  for (Register guest = 1; guest < isa::first_float; ++guest) {
    if (factors[guest] == 0) continue;
    const Gp scratch = sum ? rcx : rax;
    Gp term = source_register(guest, scratch);
    if (factors[guest] != 1) {
      a_.imul(scratch, term, factors[guest]);
      term = scratch;
    }
    if (sum) a_.lea(rax, ptr(*sum, term));
    sum = sum ? Gp(rax) : term;
  }
  return sum.value();
}

}  // namespace weft::cpu::x86
