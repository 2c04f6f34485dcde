// The binomial tree that the rooted collectives use.
#pragma once

#include "mpi/collective/team.hpp"

namespace weft::mpi {

/// One rank's view. Positions count from the root. A subtree holds consecutive positions, and the
/// children are at distances 1, 2, 4 and so on below `extent()`.
class Tree {
 public:
  Tree(const Team& team, int root)
      : size_(team.size()),
        root_(root),
        position_(team.rank() - root + (team.rank() < root ? size_ : 0)) {}

  bool is_root() const { return position_ == 0; }
  int position() const { return position_; }
  int rank_at(int position) const {
    return position + root_ - (position + root_ >= size_ ? size_ : 0);
  }
  int parent() const { return rank_at(position_ & (position_ - 1)); }
  int child(int distance) const { return rank_at(position_ + distance); }

  /// The number of ranks in this subtree, and in a child's.
  int extent() const {
    return is_root() ? size_ : std::min(position_ & -position_, size_ - position_);
  }
  int extent_of_child(int distance) const {
    return std::min(distance, size_ - position_ - distance);
  }

  /// The distance to the farthest child, or 0 in a leaf.
  int farthest_child() const {
    int distance = 1;
    while (distance < extent()) distance *= 2;
    return distance / 2;
  }

 private:
  int size_, root_, position_;
};

}  // namespace weft::mpi
