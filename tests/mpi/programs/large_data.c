/* large_data INTS: collectives of a buffer so large that the node has no room for a copy of it. */
#include "report.h"

#define WORLD MPI_COMM_WORLD

static int total, *all, *counts, *places;

/* To save time, only a sample of the elements is set and checked. */
#define SAMPLE(n) for (int i = (n)-1; i >= 0; i -= 61)

static void fill(int offset) { SAMPLE(total) all[i] = i + offset; }

static void broadcast(void) {
  MPI_Request request;
  fill(rank == 1 ? 5 : 0);
  MPI_Bcast(all, total, MPI_INT, 1, WORLD);
  SAMPLE(total) CHECK(all[i] == i + 5);
  fill(rank == 2 ? 6 : 0);
  MPI_Ibcast(all, total, MPI_INT, 2, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  SAMPLE(total) CHECK(all[i] == i + 6);
}

static void reductions(void) {
  const int sum = size * (size - 1) / 2, each = total / size;
  fill(rank);
  MPI_Allreduce(MPI_IN_PLACE, all, total, MPI_INT, MPI_SUM, WORLD);
  SAMPLE(total) CHECK(all[i] == size * i + sum);
  fill(rank);
  MPI_Reduce(rank == 1 ? MPI_IN_PLACE : all, all, total, MPI_INT, MPI_SUM, 1, WORLD);
  SAMPLE(rank == 1 ? total : 0) CHECK(all[i] == size * i + sum);
  fill(rank);
  MPI_Exscan(MPI_IN_PLACE, all, total, MPI_INT, MPI_SUM, WORLD);
  SAMPLE(rank > 0 ? total : 0) CHECK(all[i] == rank * i + rank * (rank - 1) / 2);
  fill(rank);
  MPI_Reduce_scatter_block(MPI_IN_PLACE, all, each, MPI_INT, MPI_SUM, WORLD);
  SAMPLE(total) CHECK(i / each != rank || all[i % each] == size * i + sum);
}

/* With `uneven`, every third part is short. */
static void parts(int uneven) {
  const int root = size / 2;
  for (int i = 0, end = 0; i < size; end += counts[i++]) {
    counts[i] = uneven && i % 3 == 0 ? i % 5 : total / size;
    places[i] = end;
  }
  int* own = all + places[rank];
  const int count = counts[rank], end = places[size - 1] + counts[size - 1];
  fill(rank);
  if (uneven) {
    MPI_Scatterv(all, counts, places, MPI_INT, rank == root ? MPI_IN_PLACE : own, count, MPI_INT,
                 root, WORLD);
  } else {
    MPI_Scatter(all, count, MPI_INT, rank == root ? MPI_IN_PLACE : own, count, MPI_INT, root,
                WORLD);
  }
  SAMPLE(total) CHECK(all[i] == i + (&all[i] >= own && &all[i] < own + count ? root : rank));
  fill(rank == root ? 0 : 1);
  if (uneven) {
    MPI_Gatherv(rank == root ? MPI_IN_PLACE : own, count, MPI_INT, all, counts, places, MPI_INT,
                root, WORLD);
  } else {
    MPI_Gather(rank == root ? MPI_IN_PLACE : own, count, MPI_INT, all, count, MPI_INT, root, WORLD);
  }
  SAMPLE(rank == root ? total : 0)
  CHECK(all[i] == i + (i < end && (&all[i] < own || &all[i] >= own + count)));
}

static void allgather(void) {
  fill(0);
  SAMPLE(total) all[i] += i >= places[rank] && i < places[rank] + counts[rank];
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, all, counts, places, MPI_INT, WORLD);
  SAMPLE(total) CHECK(all[i] == i + (i < places[size - 1] + counts[size - 1]));
}

int main(int argc, char** argv) {
  start(&argc, &argv);
  total = atoi(argv[1]);
  all = calloc((size_t)total, sizeof(int));
  counts = malloc((size_t)size * sizeof(int));
  places = malloc((size_t)size * sizeof(int));
  CHECK(all && !malloc((size_t)total * sizeof(int)));
  parts(0);
  parts(1);
  if (size < 32) {
    allgather();
    broadcast();
    reductions();
  }
  return MPI_Finalize();
}
