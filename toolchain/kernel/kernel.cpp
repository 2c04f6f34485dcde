// Start-up, and the dispatch of traps.
#include "kernel/kernel.hpp"

#include <asm/errno.h>

#include "machine_mode/end_run.hpp"

namespace weft::kernel {
namespace {

constexpr std::uint64_t user_ecall = 8, stack_overflow = 24;
constexpr std::uint64_t external_interrupts = 1 << 11;
constexpr std::uint64_t floating_point_initial = 1 << 13;
constexpr std::uint64_t all_counters = 7;

[[gnu::noinline]] void serve_linux_call(long number, Frame& frame) {
  Result result = memory_call(number, frame.a);
  if (!result) result = file_call(number, frame.a);
  if (!result) result = clock_call(number, frame.a);
  if (!result) result = process_call(number, frame.a);
  if (!result) result = signal_call(number, frame);
  frame.a[0] = static_cast<std::uint64_t>(result.value_or(-ENOSYS));
  deliver_signals(frame);
}

const char* explain_fault(std::uint64_t cause, Address address) {
  // Processes of <weft/channels.hpp> have limits of their own.
  if (cause == stack_overflow && read_csr<stack_limit>() != layout.stack)
    return "a process overran its stack; give it more with set_stack_bytes";
  if (cause == stack_overflow || (address >= layout.guard && address < layout.stack))
    return "the stack overflowed; raise node.memory, of which it is an eighth";
  return "";
}

[[noreturn, gnu::noinline]] void report_fault(std::uint64_t cause) {
  const Address address = read_csr<mtval>();
  machine_mode::end_run(WEFT_TRAPPED, explain_fault(cause, address), cause, read_csr<mepc>(),
                        address);
}

}  // namespace

/// The arguments come from the loader, which has also put the program's own on its stack.
extern "C" void boot(Address entry, Address code, Address data, Address program_end) {
  set_up_memory(code, data, program_end);
  set_up_devices();
  write_csr<mcounteren>(all_counters);
  write_csr<mie>(external_interrupts);
  write_csr<mstatus>(floating_point_initial);
  write_csr<mepc>(entry);
}

extern "C" void handle_trap(Frame& frame) {
  const std::uint64_t cause = read_csr<mcause>();
  if (static_cast<std::int64_t>(cause) < 0) return handle_interrupt();
  if (cause != user_ecall) report_fault(cause);
  write_csr<mepc>(read_csr<mepc>() + 4);
  const auto number = static_cast<long>(frame.a[7]);
  if (const Result result = dma_call(number, frame.a)) {
    frame.a[0] = static_cast<std::uint64_t>(*result);
  } else {
    serve_linux_call(number, frame);
  }
}

}  // namespace weft::kernel
