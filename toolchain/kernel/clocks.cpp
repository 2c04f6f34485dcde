// Every clock runs on emulated time.
#include <asm/errno.h>
#include <asm/unistd.h>

#include "kernel/kernel.hpp"

namespace weft::kernel {
namespace {

constexpr std::uint64_t nanoseconds_per_second = 1'000'000'000;
constexpr std::uint64_t boot_date = 946'684'800;  // 2000-01-01, in seconds.
constexpr std::uint64_t realtime = 0, realtime_coarse = 5, absolute_time = 1;
constexpr std::uint64_t ticks_per_second = 100;
constexpr std::uint64_t longest_sleep = 4'000'000;  // Seconds; no run lasts longer.
// An alarm at UINT64_MAX is off, and to wait for that is a deadlock.
constexpr std::uint64_t far_future = UINT64_MAX - 1;

struct Moment {
  std::uint64_t seconds, fraction;
};

std::uint64_t nanoseconds() { return weft_clock() * weft_read(WEFT_CYCLE_PS) / 1000; }
std::uint64_t epoch_of(std::uint64_t clock) {
  return clock == realtime || clock == realtime_coarse ? boot_date : 0;
}

Moment read_clock(std::uint64_t epoch, std::uint64_t nanoseconds_per_fraction) {
  const std::uint64_t now = nanoseconds();
  return {epoch + now / nanoseconds_per_second,
          now % nanoseconds_per_second / nanoseconds_per_fraction};
}

long sleep(Address request, std::uint64_t clock, bool absolute) {
  if (!readable(request, sizeof(Moment))) return -EFAULT;
  Moment moment = *reinterpret_cast<const Moment*>(request);
  if (static_cast<std::int64_t>(moment.seconds) < 0 || moment.fraction >= nanoseconds_per_second)
    return -EINVAL;
  if (absolute && moment.seconds < epoch_of(clock)) return 0;
  if (absolute) moment.seconds -= epoch_of(clock);
  const std::uint64_t period = weft_read(WEFT_CYCLE_PS);
  const std::uint64_t cycles =
      ((moment.seconds * nanoseconds_per_second + moment.fraction) * 1000 + period - 1) / period;
  weft_write(WEFT_ALARM,
             moment.seconds > longest_sleep ? far_future : cycles + (absolute ? 0 : weft_clock()));
  sleep_until(WEFT_ON_ALARM);
  return 0;
}

}  // namespace

Result clock_call(long number, const std::uint64_t* a) {
  switch (number) {
    case __NR_clock_gettime:
      return copy_out(a[1], read_clock(epoch_of(a[0]), 1));
    case __NR_clock_getres:
      return a[1] == 0 ? 0 : copy_out(a[1], Moment{0, (weft_read(WEFT_CYCLE_PS) + 999) / 1000});
    case __NR_gettimeofday:
      return a[0] == 0 ? 0 : copy_out(a[0], read_clock(boot_date, 1000));
    case __NR_nanosleep:
      return sleep(a[0], realtime, false);
    case __NR_clock_nanosleep:
      return sleep(a[2], a[0], (a[1] & absolute_time) != 0);
    case __NR_getrusage: {
      const struct {
        Moment user;
        std::uint64_t rest[16];
      } usage{read_clock(0, 1000), {}};
      return copy_out(a[1], usage);
    }
    case __NR_times: {
      const std::uint64_t ticks[4] = {nanoseconds() / (nanoseconds_per_second / ticks_per_second)};
      return a[0] != 0 && copy_out(a[0], ticks) != 0 ? -EFAULT : static_cast<long>(ticks[0]);
    }
    default:
      return {};
  }
}

}  // namespace weft::kernel
