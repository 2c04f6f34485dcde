/* A loop of MPI_Alltoall calls; every rank checks every byte it receives.
 *
 * usage: alltoall ITERATIONS BYTES_PER_PAIR */
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned char pattern(uint32_t from, uint32_t to, uint32_t it, uint32_t i) {
  return (unsigned char)((from * 65599u + to * 257u + it * 31u + i) * 2654435761u >> 24);
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int iterations = argc == 3 ? atoi(argv[1]) : -1;
  int bytes = argc == 3 ? atoi(argv[2]) : 0;
  if (iterations < 0 || bytes < 1) {
    if (rank == 0) fprintf(stderr, "usage: alltoall ITERATIONS BYTES_PER_PAIR\n");
    MPI_Finalize();
    return 2;
  }

  unsigned char *out = calloc(size, bytes), *in = calloc(size, bytes);
  if (!out || !in) MPI_Abort(MPI_COMM_WORLD, 1);

  uint64_t sum = 0, checksum = 0;
  for (int it = 0; it < iterations; it++) {
    for (int peer = 0; peer < size; peer++)
      for (int i = 0; i < bytes; i++) out[(size_t)peer * bytes + i] = pattern(rank, peer, it, i);
    MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
    for (int peer = 0; peer < size; peer++)
      for (int i = 0; i < bytes; i++) {
        unsigned char got = in[(size_t)peer * bytes + i];
        if (got != pattern(peer, rank, it, i)) {
          fprintf(stderr, "alltoall: wrong byte on rank %d\n", rank);
          MPI_Abort(MPI_COMM_WORLD, 1);
        }
        sum += got;
      }
  }

  MPI_Reduce(&sum, &checksum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("checksum %" PRIu64 "\n", checksum);
  free(out);
  free(in);
  MPI_Finalize();
  return 0;
}
