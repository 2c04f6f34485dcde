#include "allocation/strategies/subcube_lists.hpp"

#include <array>
#include <bit>

namespace weft::allocation {
namespace {

using Pieces = std::vector<Subcube>;

/// A subcube of dimension `wanted` that `pieces` cover. They do not overlap, and agree outside
/// `directions`. It lies on one side of the highest of those, or else it crosses where pieces face
/// each other.
Grant merge(const Pieces& pieces, unsigned wanted, std::uint32_t directions) {
  std::uint32_t nodes = 0;
  for (const Subcube piece : pieces) {
    if (piece.dimension() >= wanted) return piece.corner(wanted);
    nodes += piece.size();
  }
  if (nodes < 1U << wanted) return std::nullopt;

  const std::uint32_t direction = std::bit_floor(directions), rest = directions ^ direction;
  std::array<Pieces, 2> sides;
  for (const Subcube piece : pieces) {
    const Subcube flat{piece.base & ~direction, piece.mask & ~direction};
    if ((piece.base & direction) == 0) sides[0].push_back(flat);
    if (((piece.base | piece.mask) & direction) != 0) sides[1].push_back(flat);
  }
  if (const Grant low = merge(sides[0], wanted, rest)) return low;
  if (const Grant high = merge(sides[1], wanted, rest))
    return Subcube{high->base | direction, high->mask};

  Pieces facing;
  for (const Subcube low : sides[0]) {
    for (const Subcube high : sides[1]) {
      if (low.overlaps(high)) facing.push_back(low.common(high));
    }
  }
  const Grant half = merge(facing, wanted - 1, rest);
  return half ? Grant(half->widened(direction)) : std::nullopt;
}

}  // namespace

Grant SubcubeLists::closest_fit(unsigned wanted) const {
  for (; wanted < lists_.size(); ++wanted) {
    if (!lists_[wanted].empty()) return lists_[wanted].front();
  }
  return std::nullopt;
}

void SubcubeLists::remove(Subcube cube) {
  // Halves go to lists that have been seen already.
  for (std::vector<Subcube>& list : lists_) {
    std::erase_if(list, [&](Subcube entry) {
      if (!entry.overlaps(cube)) return false;
      while (const std::uint32_t direction = std::bit_floor(entry.mask & ~cube.mask)) {
        entry = {entry.base | (cube.base & direction), entry.mask ^ direction};
        add({entry.base ^ direction, entry.mask});
      }
      return true;
    });
  }
}

Subcube SubcubeLists::surroundings(Subcube cube) const {
  std::uint32_t directions = 0;
  for (const std::vector<Subcube>& list : lists_) {
    for (const Subcube entry : list) {
      if (std::has_single_bit(cube.gap(entry))) directions |= cube.gap(entry);
    }
  }
  return cube.widened(directions);
}

bool SubcubeLists::form(unsigned wanted, Subcube region) {
  if (wanted > region.dimension()) return false;
  Pieces pieces;
  for (unsigned dimension = 0; dimension < wanted; ++dimension) {
    for (const Subcube entry : lists_[dimension]) {
      if (entry.overlaps(region)) pieces.push_back(entry.common(region));
    }
  }
  const Grant formed = merge(pieces, wanted, region.mask);
  if (!formed) return false;
  remove(*formed);
  add(*formed);
  return true;
}

}  // namespace weft::allocation
