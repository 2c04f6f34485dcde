// The one process: who it is, what it may use, and how it ends.
#include <asm/errno.h>
#include <asm/resource.h>
#include <asm/unistd.h>
#include <linux/futex.h>
#include <linux/sysinfo.h>
#include <linux/utsname.h>

#include <algorithm>

#include "kernel/calls.hpp"
#include "kernel/kernel.hpp"
#include "machine_mode/end_run.hpp"

namespace weft::kernel {
namespace {

constexpr long user_id = 1000;
constexpr std::uint64_t most_files = 1024;

std::uint64_t random_draws = 0;

long exit_program(std::uint64_t status) {
  weft_service_call call{};
  call.service = WEFT_EXIT;
  call.arguments[0] = static_cast<std::int64_t>(status & 0xff);
  weft_write(WEFT_SERVICE_CALL, reinterpret_cast<Address>(&call));
  if (const Result lingers = start_lingering()) return *lingers;
  serve_for_ever();
}

long fill_random(Address address, std::uint64_t bytes) {
  if (!writable(address, bytes)) return -EFAULT;
  for (std::uint64_t done = 0; done < bytes; done += 8) {
    std::uint64_t z = weft_read(WEFT_SEED) + ++random_draws * 0x9e3779b97f4a7c15;  // SplitMix64
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    z ^= z >> 31;
    copy_out(address + done, &z, std::min<std::uint64_t>(bytes - done, 8));
  }
  return static_cast<long>(bytes);
}

long read_limit(std::uint64_t resource, Address to) {
  const std::uint64_t limit = resource == RLIMIT_STACK    ? layout.end - layout.stack
                              : resource == RLIMIT_NOFILE ? most_files
                                                          : RLIM_INFINITY;
  const std::uint64_t soft_and_hard[] = {limit, limit};
  return to == 0 ? 0 : copy_out(to, soft_and_hard);
}

long describe_system(Address to) {
  new_utsname names{"Linux", "node", "6.1.0", "weft", "riscv64", "(none)"};
  const std::uint64_t node = weft_read(WEFT_NODE);
  char* end = names.nodename + sizeof "node";
  for (std::uint64_t rest = node; rest >= 10; rest /= 10) ++end;
  for (std::uint64_t rest = node; end != names.nodename + sizeof "node" - 1; rest /= 10)
    *--end = static_cast<char>('0' + rest % 10);
  return copy_out(to, names);
}

long describe_memory(Address to) {
  struct sysinfo info {};
  info.totalram = layout.end;
  info.freeram = free_memory();
  info.procs = 1;
  info.mem_unit = 1;
  return copy_out(to, info);
}

long futex(Address address, std::uint64_t operation, std::uint64_t expected, Address timeout) {
  const auto command = static_cast<int>(operation) & FUTEX_CMD_MASK;
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return 0;
  if (!readable(address, 4)) return -EFAULT;
  if (*reinterpret_cast<const std::uint32_t*>(address) != static_cast<std::uint32_t>(expected))
    return -EAGAIN;
  if (timeout != 0) return -ETIMEDOUT;
  serve_for_ever();  // There is no other thread to end the wait.
}

}  // namespace

long process_id() { return static_cast<long>(weft_read(WEFT_NODE)) + 100; }

Result process_call(long number, const std::uint64_t* a) {
  switch (number) {
    case __NR_exit:
    case __NR_exit_group:
      return exit_program(a[0]);
    case abort_machine:
      machine_mode::end_run(WEFT_ABORT, "", a[0]);
    case fail:
      if (!readable(a[0], a[1])) return -EFAULT;
      machine_mode::end_run(WEFT_KILLED, {reinterpret_cast<const char*>(a[0]), a[1]},
                            machine_mode::abort_signal, read_csr<mepc>());
    case __NR_getpid:
    case __NR_gettid:
    case __NR_set_tid_address:
      return process_id();
    case __NR_getppid:
      return 1;
    case __NR_getuid:
    case __NR_geteuid:
    case __NR_getgid:
    case __NR_getegid:
      return user_id;
    case __NR_umask:
      return 022;
    case __NR_set_robust_list:
    case __NR_sched_yield:
    case __NR_sched_setaffinity:
      return 0;
    case __NR_sched_getaffinity:
      return a[1] < 8 ? -EINVAL : copy_out(a[2], std::uint64_t{1}) == 0 ? 8 : -EFAULT;
    case __NR_getrandom:
      return fill_random(a[0], a[1]);
    case __NR_prlimit64:
      return read_limit(a[1], a[3]);
    case __NR_uname:
      return describe_system(a[0]);
    case __NR_sysinfo:
      return describe_memory(a[0]);
    case __NR_futex:
      return futex(a[0], a[1], a[2], a[3]);
    default:
      return {};
  }
}

}  // namespace weft::kernel
