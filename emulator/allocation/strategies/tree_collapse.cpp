// Chuang and Tzeng (1990): the buddy search over the leaves of a binary tree, which is collapsed on
// demand. Collapsing a level interleaves the leaves of its sibling subtrees, so that nodes which
// differ in that level's direction come side by side. Each choice of k levels is one sequence of
// collapses, and the C(n, k) of them show every subcube once.
#include <array>

#include "allocation/strategies/strategies.hpp"

namespace weft::allocation {
namespace {

constexpr auto binomials = [] {
  std::array<std::array<std::uint32_t, most_dimensions + 1>, most_dimensions + 1> table{};
  for (unsigned n = 0; n <= most_dimensions; ++n) {
    for (unsigned k = 0; k <= n; ++k) table[n][k] = static_cast<std::uint32_t>(choose(n, k));
  }
  return table;
}();

class TreeCollapse final : public Scanner {
 public:
  using Scanner::Scanner;

  std::uint32_t orders(unsigned wanted) const override { return binomials[dimension()][wanted]; }

  /// Sequence 0 leaves the primary tree as it is. Later ones reach ever nearer to its root.
  Order order(unsigned wanted, std::uint32_t index) const override {
    std::uint32_t levels = 0;
    for (unsigned level = dimension(); wanted != 0;) {
      if (index < binomials[--level][wanted]) continue;
      index -= binomials[level][wanted--];
      levels |= 1U << level;
    }
    Order leaves(dimension(), Order::Code::binary);
    leaves.lead_with(levels);
    return leaves;
  }
};

}  // namespace

std::unique_ptr<Scanner> make_tree_collapse(const Settings& settings) {
  return std::make_unique<TreeCollapse>(settings.dimension);
}

}  // namespace weft::allocation
