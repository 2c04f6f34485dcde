#pragma once

#include <vector>

#include "allocation/subcube.hpp"

namespace weft::allocation {

/// Free nodes as subcubes that do not overlap, in a list for each dimension.
class SubcubeLists {
 public:
  /// The lists start empty.
  explicit SubcubeLists(unsigned dimension) : lists_(dimension + 1) {}

  std::vector<Subcube>& of_dimension(unsigned dimension) { return lists_[dimension]; }
  void add(Subcube cube) { lists_[cube.dimension()].push_back(cube); }

  /// The first of the smallest entries that have at least dimension `wanted`.
  Grant closest_fit(unsigned wanted) const;

  /// Takes the nodes of `cube` out, by halving the entries that overlap it.
  void remove(Subcube cube);

  /// Where to look for subcubes that overlap `cube`: it, widened towards each entry that it
  /// touches.
  Subcube surroundings(Subcube cube) const;

  /// Makes an entry of dimension `wanted`, within `region`, from parts of smaller ones. Returns
  /// whether it could.
  bool form(unsigned wanted, Subcube region);

 private:
  std::vector<std::vector<Subcube>> lists_;
};

}  // namespace weft::allocation
