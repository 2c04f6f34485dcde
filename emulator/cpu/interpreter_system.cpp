// The interpreter's traps, interrupts and system instructions.
#include "cpu/csr.hpp"
#include "cpu/interpreter.hpp"

namespace weft::cpu {
namespace {

using isa::Operation;
namespace cause = isa::cause;
namespace csr = isa::csr;
namespace status = isa::status;

/// Whether writing `value` lets through an interrupt that was held back.
bool unmasks(const State& state, unsigned number, std::uint64_t value) {
  if (number == csr::mstatus) return (value & ~state.mstatus & status::mie) != 0 && state.mie != 0;
  return number == csr::mie && (state.mstatus & status::mie) != 0 &&
         (value & isa::interrupt_line::all & ~std::uint64_t{state.mie}) != 0;
}

}  // namespace

bool Interpreter::execute_system(const Instruction& instruction) {
  if (is_csr(instruction.operation)) return execute_csr(instruction);
  const bool machine = state_.privilege == Privilege::machine;
  switch (instruction.operation) {
    case Operation::fence:
      if (is_interaction_put_off()) return false;
      state_.bus->observe();
      return true;
    case Operation::fence_instructions:
      return true;  // Fetches always see the latest stores.
    case Operation::environment_call:
      return raise(machine ? cause::machine_call : cause::user_call, 0);
    case Operation::breakpoint:
      return raise(cause::breakpoint, state_.pc);
    case Operation::trap_return:
      if (!machine) return raise_illegal();
      return_from_trap();
      return true;
    case Operation::wait_for_interrupt:
      if (!machine && (state_.mstatus & status::tw) != 0) return raise_illegal();
      if (is_interaction_put_off()) return false;
      state_.bus->sleep();
      return true;
    default:
      return raise_illegal();
  }
}

bool Interpreter::execute_csr(const Instruction& instruction) {
  const unsigned number = instruction.csr;
  const bool writes = instruction.writes_csr();
  if (!may_access_csr(state_, number, writes)) return raise_illegal();
  if (number == csr::mip) state_.bus->observe();
  if ((number == csr::time || number == csr::cycle) && is_put_off()) return false;
  const std::optional<std::uint64_t> old = read_csr(state_, number);
  if (!old) return raise_illegal();

  if (writes) {
    std::uint64_t value = get(instruction.rs1) + instruction.offset();
    if (instruction.operation == Operation::csr_set) value = *old | value;
    if (instruction.operation == Operation::csr_clear) value = *old & ~value;
    if (unmasks(state_, number, value)) state_.bus->observe();
    // The next instruction must read what was written, so this one is not counted on top.
    if (number == csr::minstret) value -= 1;
    if (number == csr::mcycle) value -= engine_.costs().of(instruction.operation);
    write_csr(state_, number, value);
  }
  set(instruction.rd, *old);
  return true;
}

void Interpreter::return_from_trap() {
  const bool to_user = (state_.mstatus & status::mpp) == 0;
  const bool enable = (state_.mstatus & status::mpie) != 0;
  if ((to_user || enable) && state_.unmasked_interrupts() != state_.mie) {
    state_.bus->interrupts_unmasked();
  } else {
    check_deadline();
  }
  state_.bus->trap_returned();
  state_.mstatus &= ~(status::mie | status::mpp | (to_user ? status::mprv : 0));
  state_.mstatus |= status::mpie | (enable ? status::mie : 0);
  state_.privilege = to_user ? Privilege::user : Privilege::machine;
  next_pc_ = state_.mepc;
}

void Interpreter::take_interrupt() {
  if (state_.stopping) return;
  namespace line = isa::interrupt_line;
  const std::uint64_t pending = state_.mip & state_.unmasked_interrupts();
  for (const unsigned number : {line::external, line::software, line::timer}) {
    if ((pending >> number & 1) == 0) continue;
    raise(cause::interrupt | number, 0);
    return;
  }
}

bool Interpreter::is_put_off() {
  if (state_.bus->may_act()) return false;
  take_interrupt();
  return true;
}

bool Interpreter::is_interaction_put_off() {
  if (state_.bus->may_interact()) return false;
  take_interrupt();
  return true;
}

bool Interpreter::raise(std::uint64_t cause, std::uint64_t value) {
  if (cause < cause::interrupt && is_put_off()) return false;
  const bool vectored = (state_.mtvec & 1) != 0 && cause >= cause::interrupt;
  const Address base = state_.mtvec & ~Address{3};
  const Address handler = base + (vectored ? 4 * (cause - cause::interrupt) : 0);
  if (base == 0 ||
      engine_.layout(state_, Privilege::machine).find(Access::execute, handler, 4) == nullptr) {
    unhandled_ = Trap{cause, state_.pc, value};
    state_.stopping = true;
    return false;
  }

  check_deadline();
  state_.bus->trap_taken(cause);
  const bool was_enabled = (state_.mstatus & status::mie) != 0;
  state_.mstatus &= ~(status::mie | status::mpie | status::mpp);
  if (was_enabled) state_.mstatus |= status::mpie;
  if (state_.privilege == Privilege::machine) state_.mstatus |= status::mpp;
  state_.privilege = Privilege::machine;
  state_.mepc = state_.pc;
  state_.mcause = cause;
  state_.mtval = value;
  state_.pc = handler;
  state_.cycle += engine_.costs().trap;
  state_.reservation = {};
  return false;
}

}  // namespace weft::cpu
