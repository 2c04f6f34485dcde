#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

namespace weft::allocation {

inline constexpr unsigned most_dimensions = 22;

/// The nodes whose numbers agree with `base` outside `mask`. Within it they are numbered from 0, in
/// rising order.
struct Subcube {
  std::uint32_t base = 0;  ///< The lowest node: it has no bit in common with `mask`.
  std::uint32_t mask = 0;  ///< The directions that it spans.

  /// The run of 2^dimension nodes from `base`, which is a multiple of that.
  static constexpr Subcube aligned(std::uint32_t base, unsigned dimension) {
    return {base, (1U << dimension) - 1};
  }

  bool operator==(const Subcube&) const = default;

  constexpr unsigned dimension() const { return static_cast<unsigned>(std::popcount(mask)); }
  constexpr std::uint32_t size() const { return 1U << dimension(); }
  constexpr bool is_aligned() const { return (mask & (mask + 1)) == 0; }
  constexpr bool contains(std::uint32_t node) const { return (node & ~mask) == base; }

  /// The directions that have to be crossed to get from here to `other`.
  constexpr std::uint32_t gap(Subcube other) const {
    return (base ^ other.base) & ~(mask | other.mask);
  }
  constexpr bool overlaps(Subcube other) const { return gap(other) == 0; }
  /// The nodes in both. They overlap.
  constexpr Subcube common(Subcube other) const { return {base | other.base, mask & other.mask}; }
  /// The smallest subcube that holds this one and also spans `directions`.
  constexpr Subcube widened(std::uint32_t directions) const {
    return {base & ~directions, mask | directions};
  }
  /// The lowest subcube of dimension `wanted` inside this one.
  constexpr Subcube corner(unsigned wanted) const {
    return {base, node((1U << wanted) - 1) & mask};
  }

  /// The node that has number `index` within the subcube.
  constexpr std::uint32_t node(std::uint32_t index) const {
    if (is_aligned()) return base | index;
    std::uint32_t result = base;
    for (std::uint32_t rest = mask; index != 0; index >>= 1, rest &= rest - 1)
      result |= (index & 1) * (rest & -rest);
    return result;
  }

  /// The inverse of `node`.
  constexpr std::uint32_t index_of(std::uint32_t node) const {
    if (is_aligned()) return node & mask;
    std::uint32_t index = 0;
    for (std::uint32_t rest = mask, bit = 1; rest != 0; rest &= rest - 1, bit <<= 1)
      index |= (node & rest & -rest) != 0 ? bit : 0;
    return index;
  }

  /// Whether `test` holds for all the nodes, which it sees in rising order until it fails.
  template <class Test>
  constexpr bool all_nodes(Test test) const {
    for (std::uint32_t offset = 0; test(base | offset); offset = (offset - mask) & mask) {
      if (offset == mask) return true;
    }
    return false;
  }

  template <class Visit>
  constexpr void for_each_node(Visit visit) const {
    all_nodes([&](std::uint32_t node) {
      visit(node);
      return true;
    });
  }

  std::vector<std::uint32_t> nodes() const {
    std::vector<std::uint32_t> list;
    list.reserve(size());
    for_each_node([&](std::uint32_t node) { list.push_back(node); });
    return list;
  }
};

/// The answer to a request: a subcube, or a refusal.
using Grant = std::optional<Subcube>;

/// The dimension of the smallest subcube that has at least `nodes` nodes.
constexpr unsigned dimension_for(std::uint64_t nodes) {
  return static_cast<unsigned>(std::bit_width(nodes - 1));
}

/// The number of ways to choose k of n.
constexpr std::uint64_t choose(unsigned n, unsigned k) {
  std::uint64_t ways = k <= n ? 1 : 0;
  for (unsigned step = 1; step <= k && ways != 0; ++step) ways = ways * (n - k + step) / step;
  return ways;
}

}  // namespace weft::allocation
