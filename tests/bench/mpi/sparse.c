/* Multiplies a vector again and again by a sparse matrix that is cut into a square of blocks, as an
 * iterative solver does. Each row of ranks adds up its parts of the product, which then changes
 * places with that of the rank across the diagonal.
 *
 * usage: sparse ROUNDS BLOCK_SIDE */
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ENTRIES_IN_A_ROW = 16 };

int main(int argc, char** argv) {
  int rank = 0, size = 0, side = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  while (side * side < size) side++;
  if (argc != 3 || side * side != size || (side & (side - 1)) != 0) MPI_Abort(MPI_COMM_WORLD, 2);
  const int rounds = atoi(argv[1]), n = atoi(argv[2]), mirror = rank % side * side + rank / side;
  uint32_t* columns = calloc((size_t)n * ENTRIES_IN_A_ROW, sizeof *columns);
  uint64_t* vector = calloc(3 * (size_t)n, sizeof *vector);
  if (columns == NULL || vector == NULL) MPI_Abort(MPI_COMM_WORLD, 1);
  uint64_t *product = vector + n, *part = product + n;
  uint32_t random = (uint32_t)rank;
  for (int entry = 0; entry < n * ENTRIES_IN_A_ROW; entry++)
    columns[entry] = ((random = random * 1664525U + 1013904223U) >> 8) % (uint32_t)n;
  for (int row = 0; row < n; row++) vector[row] = (uint64_t)row + 1;

  for (int round = 0; round < rounds; round++) {
    for (int row = 0; row < n; row++) {
      uint64_t sum = 0;
      for (int entry = row * ENTRIES_IN_A_ROW; entry < (row + 1) * ENTRIES_IN_A_ROW; entry++)
        sum += (uint64_t)entry * vector[columns[entry]];
      product[row] = sum | 1;
    }
    for (int bit = 1; bit < side; bit *= 2) {
      MPI_Sendrecv(product, n, MPI_UINT64_T, rank ^ bit, 0, part, n, MPI_UINT64_T, rank ^ bit, 0,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      for (int row = 0; row < n; row++) product[row] += part[row];
    }
    MPI_Sendrecv(product, n, MPI_UINT64_T, mirror, 1, vector, n, MPI_UINT64_T, mirror, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  uint64_t checksum = 0;
  MPI_Reduce(vector, &checksum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("checksum %" PRIu64 "\n", checksum);
  free(columns);
  free(vector);
  MPI_Finalize();
  return 0;
}
