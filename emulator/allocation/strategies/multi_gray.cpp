// Chen and Shin (1987): the Gray search over a table of codes. A code recognises every subcube that
// spans its k fastest digits, so the table is complete if every set of directions leads some code.
// A division of those sets into symmetric chains does that with the fewest: C(n, n/2).
#include <bit>

#include "allocation/strategies/strategies.hpp"

namespace weft::allocation {
namespace {

/// The code for the chain through the set `middle`. Read as brackets, where a direction outside the
/// set opens and one inside it closes, all sets of a chain have the same pairs. They differ in how
/// many of the unpaired directions they hold.
Order code_through(std::uint32_t middle, unsigned dimension) {
  std::uint32_t open = 0, paired = 0;
  for (std::uint32_t direction = 1; direction < 1U << dimension; direction <<= 1) {
    if ((middle & direction) == 0) {
      open |= direction;
    } else if (open != 0) {
      paired |= direction | std::bit_floor(open);
      open ^= std::bit_floor(open);
    }
  }
  // The directions in all its sets lead, then the unpaired ones, then those in none.
  Order code(dimension, Order::Code::gray);
  code.lead_with(~paired & ((1U << dimension) - 1));
  code.lead_with(paired & middle);
  return code;
}

class MultiGray final : public Scanner {
 public:
  MultiGray(unsigned dimension, std::optional<std::uint32_t> most_codes) : Scanner(dimension) {
    for (std::uint32_t set = 0; set < 1U << dimension && codes_.size() != most_codes; ++set) {
      if (Subcube{0, set}.dimension() == dimension / 2)
        codes_.push_back(code_through(set, dimension));
    }
  }

  std::uint32_t orders(unsigned /*wanted*/) const override {
    return static_cast<std::uint32_t>(codes_.size());
  }
  Order order(unsigned /*wanted*/, std::uint32_t index) const override { return codes_[index]; }

  std::optional<std::uint64_t> recognised(unsigned wanted) const override {
    if (codes_.size() == choose(dimension(), dimension() / 2)) return std::nullopt;
    return count_free_runs(wanted);
  }

 private:
  std::vector<Order> codes_;
};

}  // namespace

std::unique_ptr<Scanner> make_multi_gray(const Settings& settings) {
  return std::make_unique<MultiGray>(settings.dimension, settings.gray_codes);
}

}  // namespace weft::allocation
