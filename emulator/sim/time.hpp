// Emulated time, and the clocks that divide it into cycles.
#pragma once

#include <cstdint>
#include <limits>

namespace weft::sim {

using Time = std::uint64_t;  ///< Picoseconds since the machine started.
using Cycle = std::uint64_t;

inline constexpr Time never = std::numeric_limits<Time>::max();
/// Every run ends by this time, about 53 days, so that adding a delay to a time cannot overflow.
inline constexpr Time end_of_time = Time{1} << 62;
inline constexpr Time nanosecond = 1'000;
inline constexpr Time microsecond = 1'000'000;
inline constexpr Time second = 1'000'000'000'000;

/// A clock whose period is the nearest whole number of picoseconds. Cycle 0 begins at time 0.
class Clock {
 public:
  constexpr explicit Clock(std::uint64_t hertz) : period_((second + hertz / 2) / hertz) {}

  constexpr Clock slowed(std::uint64_t times) const {
    Clock slow = *this;
    slow.period_ *= times;
    return slow;
  }

  constexpr Time period() const { return period_; }
  constexpr Time time_of(Cycle cycle) const { return cycle * period_; }
  /// The cycle that is under way at `time`.
  constexpr Cycle cycle_at(Time time) const { return time / period_; }
  /// The first cycle that begins at or after `time`.
  constexpr Cycle cycle_from(Time time) const { return (time + period_ - 1) / period_; }

 private:
  Time period_;
};

/// How long `bytes` take at `bytes_per_second`, rounded up. `bytes` is at most 16 MiB.
constexpr Time transfer_time(std::uint64_t bytes, std::uint64_t bytes_per_second) {
  return (bytes * second + bytes_per_second - 1) / bytes_per_second;
}

}  // namespace weft::sim
