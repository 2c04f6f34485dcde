/* Sweeps over a square grid of ranks, from each corner in turn, as a transport solver's do. A rank
 * waits for its two upstream neighbours, works on a block, and passes the block's edges on.
 *
 * usage: wavefront SWEEPS EDGE */
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int side;

static int rank_at(int row, int column) {
  const int is_inside = row >= 0 && row < side && column >= 0 && column < side;
  return is_inside ? row * side + column : MPI_PROC_NULL;
}

int main(int argc, char** argv) {
  int rank = 0, size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  while (side * side < size) side++;
  if (argc != 3 || side * side != size) MPI_Abort(MPI_COMM_WORLD, 2);
  const int sweeps = atoi(argv[1]), edge = atoi(argv[2]), row = rank / side, column = rank % side;

  uint32_t* across = calloc(2 * (size_t)edge, sizeof *across);
  uint32_t* down = across + edge;
  uint32_t sum = 0, checksum = 0;
  for (int sweep = 0; sweep < sweeps; sweep++) {
    const int dy = sweep & 1 ? -1 : 1, dx = sweep & 2 ? -1 : 1;
    MPI_Recv(across, edge, MPI_UINT32_T, rank_at(row, column - dx), 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    MPI_Recv(down, edge, MPI_UINT32_T, rank_at(row - dy, column), 1, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    for (int y = 0; y < edge; y++) {
      for (int x = 0; x < edge; x++) sum += across[y] = down[x] = 3 * across[y] + down[x] + 1;
    }
    MPI_Send(across, edge, MPI_UINT32_T, rank_at(row, column + dx), 0, MPI_COMM_WORLD);
    MPI_Send(down, edge, MPI_UINT32_T, rank_at(row + dy, column), 1, MPI_COMM_WORLD);
  }

  MPI_Reduce(&sum, &checksum, 1, MPI_UINT32_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("checksum %" PRIu32 "\n", checksum);
  free(across);
  MPI_Finalize();
  return 0;
}
