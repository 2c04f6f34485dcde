// A subcube lies in the low half of a hypercube, or in the high half, or it crosses between them.
// One that crosses is a subcube, one dimension down, of the AND of the halves. The search and the
// count both recur on those three, and give up on a part that has too few nodes.
#include "allocation/strategies/node_set.hpp"

#include <array>
#include <bit>

namespace weft::allocation {
namespace {

/// The bits that `cube` has in each of its words.
std::uint64_t bits_of(Subcube cube) {
  if ((~cube.mask & 63) == 0) return ~std::uint64_t{0};
  std::uint64_t bits = std::uint64_t{1} << (cube.base & 63);
  for (std::uint32_t rest = cube.mask & 63; rest != 0; rest &= rest - 1)
    bits |= bits << (rest & -rest);
  return bits;
}

std::uint32_t ones(std::uint64_t word) { return static_cast<std::uint32_t>(std::popcount(word)); }

/// A set of nodes in a hypercube of its own.
struct Part {
  const std::uint64_t* words;
  unsigned dimension;
  std::uint32_t nodes;
  std::uint64_t* scratch;  ///< Room for all the parts that come of this one.

  bool is_full() const { return nodes == 1U << dimension; }
};

struct Halves {
  Part low, high, both;
};

Halves halve(const Part& part) {
  const unsigned dimension = part.dimension - 1;
  std::uint64_t* const out = part.scratch;
  if (dimension < NodeSet::word_dimension) {
    const unsigned width = 1U << dimension;
    out[0] = *part.words & ((std::uint64_t{1} << width) - 1);
    out[1] = *part.words >> width;
    out[2] = out[0] & out[1];
    const auto piece = [&](int i) { return Part{out + i, dimension, ones(out[i]), out + 3}; };
    return {piece(0), piece(1), piece(2)};
  }
  const std::size_t size = std::size_t{1} << (dimension - NodeSet::word_dimension);
  const std::uint64_t *const low = part.words, *const high = low + size;
  std::uint32_t in_low = 0, in_both = 0;
  for (std::size_t i = 0; i < size; ++i) {
    in_low += ones(low[i]);
    in_both += ones(out[i] = low[i] & high[i]);
  }
  return {{low, dimension, in_low, out + size},
          {high, dimension, part.nodes - in_low, out + size},
          {out, dimension, in_both, out + size}};
}

/// The same search within one word, which tries all places at once. Bit i of `corners` stands for
/// the subcube from node i that spans `spanned`. Another `wanted` directions come from
/// `directions`.
Grant find_in_word(std::uint64_t corners, std::uint32_t spanned, std::uint32_t directions,
                   unsigned wanted) {
  if (wanted == 0) return Subcube{static_cast<std::uint32_t>(std::countr_zero(corners)), spanned};
  constexpr std::array<std::uint64_t, NodeSet::word_dimension> low_sides{
      0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
      0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};
  const auto pairs = [&](unsigned d) { return corners & corners >> (1U << d) & low_sides[d]; };
  std::uint32_t promising = 0;
#pragma GCC unroll 6
  for (unsigned d = 0; d < NodeSet::word_dimension; ++d)
    promising |= (ones(pairs(d)) >> (wanted - 1) != 0 ? 1U : 0U) << d;
  for (directions &= promising; ones(directions) >= wanted;) {
    const auto d = static_cast<unsigned>(std::countr_zero(directions));
    directions &= directions - 1;
    if (const Grant grant = find_in_word(pairs(d), spanned | 1U << d, directions, wanted - 1))
      return grant;
  }
  return std::nullopt;
}

Grant find_in(const Part& part, unsigned wanted) {
  if (part.nodes < 1U << wanted) return std::nullopt;
  if (part.is_full()) return Subcube::aligned(0, wanted);
  if (part.dimension <= NodeSet::word_dimension)
    return find_in_word(*part.words, 0, (1U << part.dimension) - 1, wanted);
  const auto [low, high, both] = halve(part);
  const std::uint32_t direction = 1U << both.dimension;
  // If all of one half has its twin in the other, the search for a crossing covers that half.
  if (wanted == 0 || low.nodes != both.nodes) {
    if (const Grant grant = find_in(low, wanted)) return grant;
  }
  if (wanted == 0 || high.nodes != both.nodes) {
    if (const Grant grant = find_in(high, wanted))
      return Subcube{grant->base | direction, grant->mask};
  }
  const Grant half = find_in(both, wanted - 1);
  return half ? Grant(half->widened(direction)) : std::nullopt;
}

std::uint64_t count_in(const Part& part, unsigned wanted) {
  if (part.nodes < 1U << wanted) return 0;
  if (wanted == 0) return part.nodes;
  if (part.is_full()) return choose(part.dimension, wanted) << (part.dimension - wanted);
  const auto [low, high, both] = halve(part);
  const std::uint64_t in_low = count_in(low, wanted);
  const bool twins = low.nodes == both.nodes && high.nodes == both.nodes;
  return in_low + (twins ? in_low : count_in(high, wanted)) + count_in(both, wanted - 1);
}

Part all_of(const std::vector<std::uint64_t>& words, unsigned dimension, std::uint64_t* scratch) {
  std::uint32_t nodes = 0;
  for (const std::uint64_t word : words) nodes += ones(word);
  return {words.data(), dimension, nodes, scratch};
}

}  // namespace

NodeSet::NodeSet(unsigned dimension)
    : dimension_(dimension),
      words_(words_of(Subcube::aligned(0, dimension)).size()),
      scratch_(words_.size() + std::size_t{3} * NodeSet::word_dimension) {
  insert(Subcube::aligned(0, dimension));
}

void NodeSet::insert(Subcube cube) {
  const std::uint64_t bits = bits_of(cube);
  words_of(cube).for_each_node([&](std::uint32_t index) { words_[index] |= bits; });
}

void NodeSet::erase(Subcube cube) {
  const std::uint64_t bits = bits_of(cube);
  words_of(cube).for_each_node([&](std::uint32_t index) { words_[index] &= ~bits; });
}

bool NodeSet::contains(Subcube cube) const {
  const std::uint64_t bits = bits_of(cube);
  return words_of(cube).all_nodes(
      [&](std::uint32_t index) { return (bits & ~words_[index]) == 0; });
}

NodeSet NodeSet::within(const NodeSet& words) const {
  NodeSet result = *this;
  for (std::size_t index = 0; index < words_.size(); ++index)
    result.words_[index] &= -(words.words_[index / 64] >> index % 64 & 1);
  return result;
}

Grant NodeSet::find(unsigned wanted) const {
  return find_in(all_of(words_, dimension_, scratch_.data()), wanted);
}

std::uint64_t NodeSet::count(unsigned wanted) const {
  return count_in(all_of(words_, dimension_, scratch_.data()), wanted);
}

}  // namespace weft::allocation
