// Signals that the program sends itself, as `raise` and `abort` do. A fault never reaches a
// handler: it ends the run, with a report.
#include <asm/errno.h>
#include <asm/signal.h>
#include <asm/unistd.h>

#include "kernel/calls.hpp"
#include "kernel/kernel.hpp"
#include "machine_mode/end_run.hpp"

namespace weft::kernel {
namespace {

constexpr std::uint64_t signals = 64, default_action = 0, ignore = 1;
constexpr std::uint64_t bit(std::uint64_t signal) { return std::uint64_t{1} << (signal - 1); }
constexpr std::uint64_t harmless = bit(SIGCHLD) | bit(SIGCONT) | bit(SIGURG) | bit(SIGWINCH);

struct Action {
  std::uint64_t handler, flags, mask;
};

/// What goes on the program's stack while a handler runs.
struct Interrupted {
  std::uint32_t return_code[2];  ///< The handler returns to this, which ends it.
  std::uint64_t pc, stack_pointer, blocked;
  Frame frame;
  std::int32_t information[32];  ///< A siginfo_t.
};

[[gnu::section(".seldom")]] Action actions[signals];
std::uint64_t blocked = 0, pending = 0;

long set_action(std::uint64_t signal, Address wanted, Address old) {
  if (signal - 1 >= signals || (wanted != 0 && (signal == SIGKILL || signal == SIGSTOP)))
    return -EINVAL;
  if (wanted != 0 && !readable(wanted, sizeof(Action))) return -EFAULT;
  const Action before = actions[signal - 1];
  if (wanted != 0) actions[signal - 1] = *reinterpret_cast<const Action*>(wanted);
  return old == 0 ? 0 : copy_out(old, before);
}

long set_mask(std::uint64_t how, Address wanted, Address old) {
  const std::uint64_t before = blocked;
  if (wanted != 0) {
    if (!readable(wanted, 8)) return -EFAULT;
    const std::uint64_t set = *reinterpret_cast<const std::uint64_t*>(wanted) & ~bit(SIGKILL);
    blocked = how == SIG_BLOCK ? blocked | set : how == SIG_UNBLOCK ? blocked & ~set : set;
  }
  return old == 0 ? 0 : copy_out(old, before);
}

long send(std::uint64_t process, std::uint64_t signal) {
  if (signal > signals) return -EINVAL;
  if (process != 0 && static_cast<long>(process) != process_id()) return -ESRCH;
  if (signal != 0) pending |= bit(signal);
  return 0;
}

long end_handler(Frame& frame) {
  const Address address = read_csr<mscratch>();
  if (!readable(address, sizeof(Interrupted))) return -EFAULT;
  const auto& saved = *reinterpret_cast<const Interrupted*>(address);
  write_csr<mepc>(saved.pc);
  write_csr<mscratch>(saved.stack_pointer);
  blocked = saved.blocked & ~bit(SIGKILL);
  frame = saved.frame;
  return static_cast<long>(frame.a[0]);
}

bool start_handler(std::uint64_t signal, Action& action, Frame& frame) {
  constexpr std::uint32_t load_a7 = 0x893, ecall = 0x73;
  const Address address = (read_csr<mscratch>() - sizeof(Interrupted)) / 16 * 16;
  const Interrupted saved{{end_signal_handler << 20 | load_a7, ecall},
                          read_csr<mepc>(),
                          read_csr<mscratch>(),
                          blocked,
                          frame,
                          {static_cast<std::int32_t>(signal)}};
  if (copy_out(address, saved) != 0) return false;
  asm volatile("fence.i" ::: "memory");
  write_csr<mepc>(action.handler);
  write_csr<mscratch>(address);
  frame.a[0] = signal;
  frame.a[1] = address + offsetof(Interrupted, information);
  frame.a[2] = 0;
  frame.return_address = address;
  blocked |= action.mask | ((action.flags & SA_NODEFER) != 0 ? 0 : bit(signal));
  if ((action.flags & SA_RESETHAND) != 0) action.handler = default_action;
  return true;
}

}  // namespace

void deliver_signals(Frame& frame) {
  for (std::uint64_t signal = 1; (pending & ~blocked) != 0; ++signal) {
    if ((pending & ~blocked & bit(signal)) == 0) continue;
    pending &= ~bit(signal);
    Action& action = actions[signal - 1];
    if (action.handler == ignore ||
        (action.handler == default_action && (harmless & bit(signal)) != 0))
      continue;
    if (action.handler == default_action || !start_handler(signal, action, frame)) {
      machine_mode::end_run(WEFT_KILLED, "", signal, read_csr<mepc>());
    }
  }
}

Result signal_call(long number, Frame& frame) {
  const std::uint64_t* a = frame.a;
  switch (number) {
    case __NR_rt_sigaction:
      return set_action(a[0], a[1], a[2]);
    case __NR_rt_sigprocmask:
      return set_mask(a[0], a[1], a[2]);
    case __NR_sigaltstack:
      return 0;
    case __NR_kill:
    case __NR_tkill:
      return send(a[0], a[1]);
    case __NR_tgkill:
      return send(a[1], a[2]);
    case end_signal_handler:
      return end_handler(frame);
    default:
      return {};
  }
}

}  // namespace weft::kernel
