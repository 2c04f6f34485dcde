/* Smooths a square matrix along its rows, transposes it among the ranks, and repeats, as a
 * spectral solver does. Each transpose sends the whole matrix.
 *
 * usage: transpose ROUNDS ROWS_OF_A_RANK */
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank = 0, size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 3) MPI_Abort(MPI_COMM_WORLD, 2);
  const int rounds = atoi(argv[1]);
  const size_t rows = strtoul(argv[2], NULL, 10), side = rows * (size_t)size, cells = rows * side;
  uint64_t* matrix = calloc(3 * cells, sizeof *matrix);
  if (matrix == NULL) MPI_Abort(MPI_COMM_WORLD, 1);
  uint64_t *out = matrix + cells, *in = out + cells;
  for (size_t cell = 0; cell < cells; cell++) matrix[cell] = (size_t)rank * cells + cell;

  for (int round = 0; round < rounds; round++) {
    for (size_t row = 0; row < rows; row++) {
      uint64_t* line = matrix + row * side;
      for (size_t stride = 1; stride < side; stride *= 2) {
        for (size_t x = stride; x < side; x++) line[x] += 3 * line[x - stride];
      }
      for (size_t x = 0; x < side; x++) out[x * rows + row] = line[x];
    }
    const int block = (int)(rows * rows);
    MPI_Alltoall(out, block, MPI_UINT64_T, in, block, MPI_UINT64_T, MPI_COMM_WORLD);
    for (size_t from = 0; from < (size_t)size; from++) {
      for (size_t row = 0; row < rows; row++) {
        for (size_t x = 0; x < rows; x++)
          matrix[row * side + from * rows + x] = in[(from * rows + row) * rows + x];
      }
    }
  }

  uint64_t sum = 0, checksum = 0;
  for (size_t cell = 0; cell < cells; cell++) sum = 31 * sum + matrix[cell];
  MPI_Reduce(&sum, &checksum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("checksum %" PRIu64 "\n", checksum);
  free(matrix);
  MPI_Finalize();
  return 0;
}
