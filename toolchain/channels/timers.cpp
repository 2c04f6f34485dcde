#include <weft/channels.hpp>

#include "channels/scheduler.hpp"
#include "messaging/messaging.hpp"

namespace weft::channels {
namespace {

constexpr std::uint64_t picoseconds_per_tick = 1000;

}  // namespace

Clock::time_point Clock::now() {
  const std::uint64_t picoseconds = messaging::cycles() * messaging::picoseconds_per_cycle();
  return time_point(duration(picoseconds / picoseconds_per_tick));
}

std::uint64_t cycle_of(Clock::time_point time) {
  const Clock::rep ticks = time.time_since_epoch().count();
  if (ticks <= 0) return 0;
  if (static_cast<std::uint64_t>(ticks) >= never / picoseconds_per_tick) return never;
  const std::uint64_t picoseconds = static_cast<std::uint64_t>(ticks) * picoseconds_per_tick;
  return (picoseconds - 1) / messaging::picoseconds_per_cycle() + 1;
}

void wait_until(Clock::time_point time) { Scheduler::of_this_node().wait(cycle_of(time)); }

void wait_for(Clock::duration time) {
  const Clock::time_point now = Clock::now();
  wait_until(time < Clock::time_point::max() - now ? now + time : Clock::time_point::max());
}

}  // namespace weft::channels
