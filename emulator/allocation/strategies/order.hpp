#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "allocation/strategies/busy_bits.hpp"

namespace weft::allocation {

/// Positions from `begin` up to `end`.
struct Stretch {
  std::uint32_t begin, end;
};

/// The nodes of a hypercube in a row, such that certain runs of 2^k positions are subcubes. In
/// binary order those start at multiples of 2^k. In reflected Gray order they start at multiples of
/// 2^(k-1), and may wrap round.
class Order {
 public:
  enum class Code : std::uint8_t { binary, gray };

  /// Digit i of the code is direction i of the hypercube.
  Order(unsigned dimension, Code code);

  /// Makes `directions` the fastest digits. Otherwise the digits keep their order.
  void lead_with(std::uint32_t directions);

  std::uint32_t node_at(std::uint32_t position) const;
  /// The distance between the starts of runs of dimension `wanted`.
  std::uint32_t spacing(unsigned wanted) const { return 1U << block_dimension(wanted); }
  Subcube run_at(std::uint32_t start, unsigned wanted) const;

  /// The start of the first run within `stretch` that has no busy node. The stretch may reach past
  /// the last position, and then wraps round.
  std::optional<std::uint32_t> first_free_run(const BusyBits& busy, unsigned wanted,
                                              Stretch stretch) const;
  /// The stretch that holds every run of dimension `wanted` once.
  Stretch all_runs(unsigned wanted) const {
    return {0, (1U << dimension_) + (1U << wanted) - spacing(wanted)};
  }

 private:
  /// A run is made of one aligned block or, in Gray order, two.
  unsigned block_dimension(unsigned wanted) const {
    return code_ == Code::gray && wanted != 0 && wanted != dimension_ ? wanted - 1 : wanted;
  }
  std::uint32_t directions_of(std::uint32_t digits) const;

  std::array<std::uint8_t, most_dimensions> directions_{};
  std::uint8_t dimension_;
  Code code_;
};

}  // namespace weft::allocation
