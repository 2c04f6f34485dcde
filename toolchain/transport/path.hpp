// One rail to one peer: its congestion window and its timer, after RFC 9260, sections 6.3 and 7.2.
// Windows are in chunks, and times in cycles.
#pragma once

#include <algorithm>
#include <cstdint>

#include "transport/frame.hpp"

namespace weft::transport {

inline constexpr std::uint64_t never = UINT64_MAX;

struct Path {
  static constexpr std::uint32_t first_window = 4;

  bool has_room() const { return flight < window; }

  /// Slow start, then one chunk for each round trip.
  void grow(std::uint32_t acknowledged) {
    if (window < threshold) {
      window += std::min(acknowledged, 2U);
    } else if ((growth += acknowledged) >= window) {
      growth -= window++;
    }
    window = std::min<std::uint32_t>(window, window_chunks);
  }

  void halve() {
    window = threshold = std::max(window / 2, first_window);
    growth = 0;
  }

  void measure(std::uint64_t round_trip) {
    const std::uint64_t error = std::max(round_trip, smoothed) - std::min(round_trip, smoothed);
    variation = smoothed == 0 ? round_trip / 2 : (3 * variation + error) / 4;
    smoothed = smoothed == 0 ? round_trip : (7 * smoothed + round_trip) / 8;
    quickest = std::min(quickest, round_trip);
  }

  std::uint32_t flight = 0, window = first_window, threshold = window_chunks, growth = 0;
  std::uint32_t errors = 0;  ///< Time-outs in a row.
  /// The window is halved once for all losses among the chunks before this one.
  std::uint32_t recovery_end = 0;
  bool is_recovering = false, has_failed = false;
  std::uint64_t smoothed = 0, variation = 0, quickest = never;  ///< Round trips.
  std::uint64_t timeout = 0, deadline = never;
  std::uint64_t next_probe = 0;  ///< While it has failed.

  /// Under cmc, the receiver's table: the peer's chunks that are on their way over this rail.
  Chunks announced = 0;
};

}  // namespace weft::transport
