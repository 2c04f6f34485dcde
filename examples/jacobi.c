/* Jacobi's iteration on a square grid, in MPI. Each node has a rectangle of it, and computes the
 * inside while the halo round it is on its way. Any number of nodes that leaves each a point.
 *
 * usage: jacobi [GRID_SIDE [STEPS]] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rows, columns; /* Of this node's rectangle, without the halo. */
static MPI_Comm grid;

static double* at(double* values, int row, int column) {
  return values + (long)row * (columns + 2) + column;
}

static void start_halo_exchange(double* u, MPI_Datatype column, MPI_Request requests[8]) {
  int up = 0, down = 0, left = 0, right = 0;
  MPI_Cart_shift(grid, 0, 1, &up, &down);
  MPI_Cart_shift(grid, 1, 1, &left, &right);
  MPI_Irecv(at(u, 0, 1), columns, MPI_DOUBLE, up, 0, grid, requests++);
  MPI_Irecv(at(u, rows + 1, 1), columns, MPI_DOUBLE, down, 0, grid, requests++);
  MPI_Irecv(at(u, 1, 0), 1, column, left, 0, grid, requests++);
  MPI_Irecv(at(u, 1, columns + 1), 1, column, right, 0, grid, requests++);
  MPI_Isend(at(u, 1, 1), columns, MPI_DOUBLE, up, 0, grid, requests++);
  MPI_Isend(at(u, rows, 1), columns, MPI_DOUBLE, down, 0, grid, requests++);
  MPI_Isend(at(u, 1, 1), 1, column, left, 0, grid, requests++);
  MPI_Isend(at(u, 1, columns), 1, column, right, 0, grid, requests);
}

static void relax(double* u, double* next, int top, int bottom, int left, int right) {
  for (int i = top; i <= bottom; i++)
    for (int j = left; j <= right; j++)
      *at(next, i, j) =
          (*at(u, i - 1, j) + *at(u, i + 1, j) + *at(u, i, j - 1) + *at(u, i, j + 1)) * 0.25;
}

/* Returns whichever array has the result. */
static double* iterate(double* u, double* next, int steps) {
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Type_vector(rows, 1, columns + 2, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  for (int step = 0; step < steps; step++) {
    MPI_Request requests[8];
    MPI_Status statuses[8];
    start_halo_exchange(u, column, requests);
    relax(u, next, 2, rows - 1, 2, columns - 1);
    MPI_Waitall(8, requests, statuses);
    relax(u, next, 1, 1, 1, columns);
    relax(u, next, rows, rows, 1, columns);
    relax(u, next, 2, rows - 1, 1, 1);
    relax(u, next, 2, rows - 1, columns, columns);
    double* const old = u;
    u = next;
    next = old;
  }
  MPI_Type_free(&column);
  return u;
}

int main(int argc, char** argv) {
  int rank = 0, nodes = 0, shape[2] = {0, 0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &nodes);
  MPI_Dims_create(nodes, 2, shape);
  const int side = argc > 1 ? atoi(argv[1]) : 128, steps = argc > 2 ? atoi(argv[2]) : 20;
  if (side < shape[0] || side > 30000 || steps < 0) {
    if (rank == 0) fprintf(stderr, "jacobi needs a grid side of %d to 30000\n", shape[0]);
    MPI_Finalize();
    return 2;
  }
  MPI_Cart_create(MPI_COMM_WORLD, 2, shape, (int[]){0, 0}, 0, &grid);
  const int top = rank / shape[1] * side / shape[0], left = rank % shape[1] * side / shape[1];
  rows = (rank / shape[1] + 1) * side / shape[0] - top;
  columns = (rank % shape[1] + 1) * side / shape[1] - left;

  const size_t cells = (size_t)(rows + 2) * (size_t)(columns + 2);
  double* u = calloc(2 * cells + (size_t)(rows + columns + 2), sizeof *u);
  if (u == NULL) return MPI_Abort(MPI_COMM_WORLD, 2);
  /* A product of sines keeps its shape, and shrinks by cos(angle) in each step. */
  const double angle = M_PI / (side + 1), shrunk = pow(cos(angle), steps);
  double *down = u + 2 * cells, *across = down + rows + 1;
  for (int i = 1; i <= rows; i++) down[i] = sin(angle * (top + i));
  for (int j = 1; j <= columns; j++) across[j] = sin(angle * (left + j));
  for (int i = 1; i <= rows; i++)
    for (int j = 1; j <= columns; j++) *at(u, i, j) = down[i] * across[j];

  double* result = iterate(u, u + cells, steps);

  int wrong = 0;
  for (int i = 1; i <= rows; i++)
    for (int j = 1; j <= columns; j++)
      wrong += fabs(*at(result, i, j) - shrunk * down[i] * across[j]) > 1e-10;
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, grid);
  if (rank == 0) printf("%d steps on %d by %d points, with %d wrong\n", steps, side, side, wrong);
  free(u);
  MPI_Finalize();
  return wrong != 0;
}
