#pragma once

#include <mpi.h>

#include "mpi/support/memory.hpp"

namespace weft::mpi {

/// The memory of a dynamic window: areas that do not overlap, in a search tree. It is a treap,
/// which is kept in balance by a hash of the addresses.
class Attached {
 public:
  Attached() = default;
  Attached(const Attached&) = delete;
  ~Attached() {
    while (root_) remove(root_->begin);
  }

  void add(MPI_Aint begin, MPI_Aint bytes);
  /// False if no area begins there.
  bool remove(MPI_Aint begin);
  /// The bytes may run through several areas that touch.
  bool covers(MPI_Aint begin, MPI_Aint end) const;

 private:
  struct Area {
    MPI_Aint begin, end;
    std::uint64_t priority;  ///< No less than that of any area under it.
    Area *lower, *higher;

    bool is_below(const Area& other) const {
      return std::pair(begin, end) < std::pair(other.begin, other.end);
    }
  };

  Area* root_ = nullptr;
};

}  // namespace weft::mpi
