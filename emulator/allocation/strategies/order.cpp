#include "allocation/strategies/order.hpp"

#include <bit>
#include <numeric>

namespace weft::allocation {

Order::Order(unsigned dimension, Code code)
    : dimension_(static_cast<std::uint8_t>(dimension)), code_(code) {
  std::iota(directions_.begin(), directions_.end(), 0);
}

void Order::lead_with(std::uint32_t directions) {
  // std::stable_partition would go to the heap, for each of thousands of orders in a search.
  const auto before = directions_;
  auto leading = directions_.begin(), trailing = leading + std::popcount(directions);
  for (const std::uint8_t direction : before)
    *((directions >> direction & 1) != 0 ? leading : trailing)++ = direction;
}

std::uint32_t Order::directions_of(std::uint32_t digits) const {
  std::uint32_t directions = 0;
  for (unsigned digit = 0; digits != 0; ++digit, digits >>= 1)
    directions |= (digits & 1) << directions_[digit];
  return directions;
}

std::uint32_t Order::node_at(std::uint32_t position) const {
  position &= (1U << dimension_) - 1;
  return directions_of(code_ == Code::gray ? position ^ position >> 1 : position);
}

Subcube Order::run_at(std::uint32_t start, unsigned wanted) const {
  const std::uint32_t first = node_at(start), last = node_at(start + (1U << wanted) - 1);
  return Subcube{first, 0}.widened(directions_of(spacing(wanted) - 1) | (first ^ last));
}

std::optional<std::uint32_t> Order::first_free_run(const BusyBits& busy, unsigned wanted,
                                                   Stretch stretch) const {
  const unsigned low_digits = block_dimension(wanted);
  const std::uint32_t step = 1U << low_digits, length = 1U << wanted;

  // The directions that change from one block to the next, by the digit that the carry reaches.
  std::array<std::uint32_t, most_dimensions + 2> change{};
  std::uint32_t carried = 0;
  for (unsigned digit = low_digits; digit < dimension_; ++digit) {
    const std::uint32_t direction = 1U << directions_[digit];
    carried |= direction;
    change[digit] = change[digit + 1] = code_ == Code::gray ? direction : carried;
  }

  std::uint32_t start = (stretch.begin + step - 1) & ~(step - 1);
  Subcube block = Subcube{node_at(start), 0}.widened(directions_of(step - 1));
  for (std::uint32_t end = start + step; start + length <= stretch.end; end += step) {
    if (!busy.is_free(block)) start = end;
    if (end - start == length) return start;
    block.base ^= change[static_cast<unsigned>(std::countr_zero(end))];
  }
  return std::nullopt;
}

}  // namespace weft::allocation
