/* Cannon's matrix product on a torus, in MPI. Each node holds one block of A, B and C. After a
 * first skew, A's blocks roll left and B's up, and each node multiplies those that it has. It needs
 * a square number of nodes.
 *
 * usage: cannon [BLOCK_SIDE] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { UP, LEFT };

static int block;
static MPI_Comm torus;

static void roll(double* matrix, int direction, int distance) {
  int from = 0, to = 0;
  MPI_Cart_shift(torus, direction, -distance, &from, &to);
  MPI_Sendrecv_replace(matrix, block * block, MPI_DOUBLE, to, 0, from, 0, torus, MPI_STATUS_IGNORE);
}

static void multiply_and_add(const double* a, const double* b, double* c) {
  for (int i = 0; i < block; i++)
    for (int k = 0; k < block; k++)
      for (int j = 0; j < block; j++) c[i * block + j] += a[i * block + k] * b[k * block + j];
}

/* With A(i,k) = i + k and B(k,j) = k - j, the sum over k has a closed form. */
static double product(double i, double j, double n) {
  return (n - 1) * n * (2 * n - 1) / 6 + (i - j) * n * (n - 1) / 2 - i * j * n;
}

int main(int argc, char** argv) {
  int rank = 0, nodes = 0, side = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &nodes);
  while (side * side < nodes) side++;
  block = argc > 1 ? atoi(argv[1]) : 16;
  if (side * side != nodes || block < 1 || block > 1024) {
    if (rank == 0)
      fprintf(stderr, "cannon needs a square number of nodes, and blocks of 1 to 1024\n");
    MPI_Finalize();
    return 2;
  }
  MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){side, side}, (int[]){1, 1}, 0, &torus);
  const int row = rank / side, column = rank % side, cells = block * block;

  double* a = calloc(3 * (size_t)cells, sizeof *a);
  if (a == NULL) return MPI_Abort(MPI_COMM_WORLD, 2);
  double *b = a + cells, *c = b + cells;
  for (int cell = 0; cell < cells; cell++) {
    const int i = row * block + cell / block, j = column * block + cell % block;
    a[cell] = i + j;
    b[cell] = i - j;
  }

  for (int step = 0; step < side; step++) {
    roll(a, LEFT, step == 0 ? row : 1);
    roll(b, UP, step == 0 ? column : 1);
    multiply_and_add(a, b, c);
  }

  int wrong = 0;
  for (int cell = 0; cell < cells; cell++) {
    const int i = row * block + cell / block, j = column * block + cell % block;
    wrong += c[cell] != product(i, j, side * block);
  }
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, torus);
  if (rank == 0) printf("a product of order %d, with %d wrong elements\n", side * block, wrong);
  free(a);
  MPI_Finalize();
  return wrong != 0;
}
