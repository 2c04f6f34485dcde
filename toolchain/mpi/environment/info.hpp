// Info objects.
#pragma once

#include <mpi.h>

namespace weft::mpi {

/// An argument that is an info object or MPI_INFO_NULL. No hint changes what this library does.
struct Hints {
  static Hints find(MPI_Info handle);
};

/// A new, empty info object: the hints in use.
MPI_Info hints_in_use();

}  // namespace weft::mpi
