/* A loop of 8-byte MPI_Allreduce calls; every rank checks every result.
 *
 * usage: allreduce ITERATIONS */
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int iterations = argc == 2 ? atoi(argv[1]) : -1;
  if (iterations < 0) {
    if (rank == 0) fprintf(stderr, "usage: allreduce ITERATIONS\n");
    MPI_Finalize();
    return 2;
  }

  uint64_t triangle = (uint64_t)size * (size + 1) / 2, checksum = 0;
  for (int it = 0; it < iterations; it++) {
    uint64_t mine = (uint64_t)(rank + 1) * (it + 1), sum;
    MPI_Allreduce(&mine, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (sum != triangle * (it + 1)) {
      fprintf(stderr, "allreduce: wrong sum on rank %d\n", rank);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
    checksum += sum;
  }

  if (rank == 0) printf("checksum %" PRIu64 "\n", checksum);
  MPI_Finalize();
  return 0;
}
