#include "allocation/strategies/scanner.hpp"

#include <unordered_set>

namespace weft::allocation {

Grant Scanner::search(unsigned wanted, std::uint32_t index) const {
  const Order row = order(wanted, index);
  const auto start = row.first_free_run(busy_, wanted, row.all_runs(wanted));
  return start ? Grant(row.run_at(*start, wanted)) : std::nullopt;
}

Grant Scanner::find(unsigned wanted) {
  for (std::uint32_t index = 0, count = orders(wanted); index < count; ++index) {
    if (const Grant grant = search(wanted, index)) return grant;
  }
  return std::nullopt;
}

std::uint64_t Scanner::count_free_runs(unsigned wanted) const {
  std::unordered_set<std::uint64_t> seen;
  for (std::uint32_t index = 0, count = orders(wanted); index < count; ++index) {
    const Order row = order(wanted, index);
    Stretch rest = row.all_runs(wanted);
    while (const auto start = row.first_free_run(busy_, wanted, rest)) {
      const Subcube run = row.run_at(*start, wanted);
      seen.insert(std::uint64_t{run.mask} << 32 | run.base);
      rest.begin = *start + 1;
    }
  }
  return seen.size();
}

}  // namespace weft::allocation
