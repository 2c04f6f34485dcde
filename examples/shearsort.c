/* Shearsort on a square mesh with one key a node, in MPI. Sorting rows in turn left and right, and
 * columns downwards, leaves the keys in snake order. One permutation then gives any other order.
 * It needs a power of 4 nodes.
 *
 * usage: shearsort [row-major|snake|shuffled|proximity] */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int side, x, y;

/* An indexing gives the node at (x, y) its place in the sorted order. */
static int row_major(int column, int row) { return row * side + column; }

static int snake(int column, int row) {
  return row * side + (row % 2 ? side - 1 - column : column);
}

/* The bits of row and column alternate, so each quarter of the mesh holds a quarter of the keys. */
static int shuffled(int column, int row) {
  int index = 0;
  for (int bit = side / 2; bit > 0; bit /= 2)
    index = 4 * index + (row & bit ? 2 : 0) + (column & bit ? 1 : 0);
  return index;
}

/* Hilbert's curve: quarters as above, and neighbours in the order are neighbours in the mesh. */
static int proximity(int column, int row) {
  int index = 0;
  for (int bit = side / 2; bit > 0; bit /= 2) {
    const int right = (column & bit) != 0, below = (row & bit) != 0;
    index = 4 * index + (right ? 3 - below : below);
    if (below) continue;
    const int old_column = column;
    column = right ? side - 1 - row : row;
    row = right ? side - 1 - old_column : old_column;
  }
  return index;
}

static const struct {
  const char* name;
  int (*index)(int column, int row);
} indexings[] = {
    {"row-major", row_major}, {"snake", snake}, {"shuffled", shuffled}, {"proximity", proximity}};

/* Odd-even transposition along the line in which this node is at `place`, `stride` ranks apart. */
static int sort_line(int key, int place, int stride, int rising) {
  for (int step = 0; step < side; step++) {
    const int way = (place + step) % 2 == 0 ? 1 : -1, partner = row_major(x, y) + way * stride;
    if (place + way < 0 || place + way == side) continue;
    int other = 0;
    MPI_Sendrecv(&key, 1, MPI_INT, partner, 0, &other, 1, MPI_INT, partner, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    const int keeps_lesser = (way == 1) == rising;
    if ((other < key) == keeps_lesser) key = other;
  }
  return key;
}

static int shearsort(int key) {
  for (int unsorted_rows = side; unsorted_rows > 1; unsorted_rows /= 2)
    key = sort_line(sort_line(key, x, 1, y % 2 == 0), y, side, 1);
  return sort_line(key, x, 1, y % 2 == 0);
}

/* Moves the keys from snake order to the given one. */
static int reorder(int key, int (*index)(int, int)) {
  int to = 0;
  while (index(to % side, to / side) != snake(x, y)) to++;
  const int from = snake(index(x, y) % side, index(x, y) / side);
  MPI_Sendrecv_replace(&key, 1, MPI_INT, to, 1, from, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return key;
}

static void show(const char* name, int key) {
  int keys[64];
  if (side <= 8) MPI_Gather(&key, 1, MPI_INT, keys, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (x != 0 || y != 0) return;
  printf("%s\n", name);
  for (int node = 0; side <= 8 && node < side * side; node++)
    printf("%3d%s", keys[node], node % side == side - 1 ? "\n" : "");
}

int main(int argc, char** argv) {
  int rank = 0, nodes = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &nodes);
  for (side = 1; side * side < nodes;) side *= 2;
  x = rank % side;
  y = rank / side;

  int tried = 0, sorted = 1;
  for (int which = 0; which < 4 && side * side == nodes; which++) {
    if (argc > 1 && strcmp(argv[1], indexings[which].name) != 0) continue;
    /* An odd multiplier puts the keys 0 to nodes - 1 out of order. */
    const int unsorted = (int)(((unsigned)rank * 2654435761U + 5) % (unsigned)nodes);
    const int key = reorder(shearsort(unsorted), indexings[which].index);
    sorted &= key == indexings[which].index(x, y);
    show(indexings[which].name, key);
    tried++;
  }
  if (tried == 0 && rank == 0)
    fprintf(stderr, "shearsort [row-major|snake|shuffled|proximity] needs a power of 4 nodes\n");
  MPI_Finalize();
  return tried == 0 ? 2 : !sorted;
}
