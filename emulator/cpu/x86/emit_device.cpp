// Loads and stores that the profile shows to reach a device.
#include "cpu/x86/emitter.hpp"

namespace weft::cpu::x86 {

using isa::Operation;

/// Returns whether the step is sure, from here on, to be an integer access to a device.
bool Emitter::check_device_access(const Step& step) {
  if (step.operation != Operation::store &&
      !in_range(step.operation, Operation::load, Operation::load_unsigned))
    return false;
  const Window* usual = space_.usual_window(step.pc);
  const Window* window =
      usual != nullptr ? space_.layout().find(access_of(step), usual->begin, 1) : nullptr;
  if (window == nullptr || window->kind != Region::Kind::device) return false;
  const std::optional<std::uint64_t> base = facts_.integers[step.rs1].value;
  if (!base || !window->holds(*base + step.offset(), step.bytes)) {
    const Gp address = source_register(step.rs1, rax);
    jump_if_outside(*window, address, reach_of(step), exit_before(step));
  }
  return true;
}

bool Emitter::may_use_port(const Step& step) const {
  const WordPort* port = is_store(step.operation) ? sample_.output_port : sample_.input_port;
  return step.bytes == 8 && port != nullptr;
}

/// Moves a word through the hart's WordPort, if that serves the access.
void Emitter::emit_port_access(const Step& step, const std::function<void()>& otherwise) {
  const bool stores = is_store(step.operation);
  const Mem next = ptr(rcx, offsetof(WordPort, next), 8);
  extend(step.rs2);
  a_.lea(rax, ptr(source_register(step.rs1, rax), step.immediate));
  const Label unserved = defer(otherwise);
  a_.mov(rcx, state_field(stores ? offsetof(State, output_port) : offsetof(State, input_port)));
  a_.test(rcx, rcx);
  a_.jz(unserved);
  a_.cmp(rax, ptr(rcx, offsetof(WordPort, address)));
  a_.jne(unserved);
  a_.mov(rax, next);
  a_.cmp(rax, ptr(rcx, offsetof(WordPort, end)));
  a_.je(unserved);
  a_.add(next, 8);
  transfer(step, ptr(rax));
  if (!stores) finish(step.rd, destination(step.rd));
}

}  // namespace weft::cpu::x86
