#pragma once

namespace weft::mpi {

/// MPI_Finalize calls this, to serve the windows that the program has not freed. It is set with the
/// first window, so that other programs do not link that code.
inline void (*settle_windows)() = nullptr;

}  // namespace weft::mpi
