/* Jacobi steps on a periodic 2-D grid, one square tile per rank.
 *
 * usage: halo ITERATIONS TILE_EDGE
 *
 * Cells are unsigned integers modulo 2^32. The stencil weights add up to 11,
 * so each step multiplies the sum of all cells by 11: that is the check.
 * The checksum weights every cell by its position in the whole grid. */
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define AT(tile, y, x) ((tile)[(size_t)(y) * (n + 2) + (x)])

enum { NORTH, SOUTH, WEST, EAST, SIDES }; /* side ^ 1 is the opposite side */

static void exchange(uint32_t* u, int n, const int* peer, uint32_t* buf) {
  uint32_t *out = buf, *in = buf + SIDES * n;
  MPI_Request req[2 * SIDES];
  MPI_Status status[2 * SIDES];

  for (int i = 0; i < n; i++) {
    out[NORTH * n + i] = AT(u, 1, i + 1);
    out[SOUTH * n + i] = AT(u, n, i + 1);
    out[WEST * n + i] = AT(u, i + 1, 1);
    out[EAST * n + i] = AT(u, i + 1, n);
  }
  for (int s = 0; s < SIDES; s++)
    MPI_Irecv(in + s * n, n, MPI_UINT32_T, peer[s], s ^ 1, MPI_COMM_WORLD, &req[s]);
  for (int s = 0; s < SIDES; s++)
    MPI_Isend(out + s * n, n, MPI_UINT32_T, peer[s], s, MPI_COMM_WORLD, &req[SIDES + s]);
  MPI_Waitall(2 * SIDES, req, status);
  for (int i = 0; i < n; i++) {
    AT(u, 0, i + 1) = in[NORTH * n + i];
    AT(u, n + 1, i + 1) = in[SOUTH * n + i];
    AT(u, i + 1, 0) = in[WEST * n + i];
    AT(u, i + 1, n + 1) = in[EAST * n + i];
  }
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int iterations = argc == 3 ? atoi(argv[1]) : -1;
  int n = argc == 3 ? atoi(argv[2]) : 0;
  if (iterations < 0 || n < 1) {
    if (rank == 0) fprintf(stderr, "usage: halo ITERATIONS TILE_EDGE\n");
    MPI_Finalize();
    return 2;
  }

  int rows = 1;
  for (int r = 2; r <= size / r; r++)
    if (size % r == 0) rows = r;
  int cols = size / rows, row = rank / cols, col = rank % cols;
  int peer[SIDES] = {
      (row + rows - 1) % rows * cols + col,
      (row + 1) % rows * cols + col,
      row * cols + (col + cols - 1) % cols,
      row * cols + (col + 1) % cols,
  };

  size_t cells = (size_t)(n + 2) * (n + 2);
  uint32_t* memory = calloc(2 * cells + (size_t)2 * SIDES * n, sizeof *memory);
  if (!memory) MPI_Abort(MPI_COMM_WORLD, 1);
  uint32_t *u = memory, *v = u + cells, *buf = v + cells;
  uint32_t first = (uint32_t)rank * n * n, expected = 0;

  for (int y = 1; y <= n; y++)
    for (int x = 1; x <= n; x++) {
      uint32_t h = (first + (uint32_t)(y - 1) * n + x) * 2654435761u;
      AT(u, y, x) = h ^ h >> 15;
      expected += AT(u, y, x);
    }

  for (int it = 0; it < iterations; it++) {
    exchange(u, n, peer, buf);
    for (int y = 1; y <= n; y++)
      for (int x = 1; x <= n; x++)
        AT(v, y, x) = AT(u, y, x) + AT(u, y - 1, x) + 2 * AT(u, y + 1, x) + 3 * AT(u, y, x - 1) +
                      4 * AT(u, y, x + 1);
    uint32_t* t = u;
    u = v;
    v = t;
    expected *= 11;
  }

  uint32_t local[2] = {0u - expected, 0}, total[2] = {0, 0}; /* error, checksum */
  for (int y = 1; y <= n; y++)
    for (int x = 1; x <= n; x++) {
      local[0] += AT(u, y, x);
      local[1] += AT(u, y, x) * (first + (uint32_t)(y - 1) * n + x);
    }
  MPI_Reduce(local, total, 2, MPI_UINT32_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    if (total[0] != 0) {
      fprintf(stderr, "halo: wrong sum of cells\n");
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
    printf("checksum %" PRIu32 "\n", total[1]);
  }
  free(memory);
  MPI_Finalize();
  return 0;
}
