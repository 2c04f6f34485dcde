/* Collectives whose parts are short, of odd lengths, and not contiguous, on a team large enough for
 * trees and for Bruck's all-to-all. */
#include <string.h>

#include "report.h"

enum { MOST_RANKS = 64, LENGTH = 3 };

/* A part is a column. */
static char out[LENGTH][MOST_RANKS], in[LENGTH][MOST_RANKS];

static char value(int from, int to, int row) { return (char)(7 * from + 3 * to + row); }

#define EACH_CELL                        \
  for (int row = 0; row < LENGTH; row++) \
    for (int peer = 0; peer < size; peer++)

int main(int argc, char** argv) {
  int counts[MOST_RANKS], places[MOST_RANKS];
  char own[LENGTH];
  MPI_Datatype vector, column;
  start(&argc, &argv);
  MPI_Type_vector(LENGTH, 1, MOST_RANKS, MPI_CHAR, &vector);
  MPI_Type_create_resized(vector, 0, 1, &column);
  MPI_Type_commit(&column);

  EACH_CELL out[row][peer] = value(rank, peer, row);
  MPI_Alltoall(out, 1, column, in, 1, column, MPI_COMM_WORLD);
  EACH_CELL CHECK(in[row][peer] == value(peer, rank, row));
  MPI_Alltoall(MPI_IN_PLACE, 0, column, in, 1, column, MPI_COMM_WORLD);
  CHECK(memcmp(in, out, sizeof in) == 0);

  for (int peer = 0; peer < size; peer++) {
    counts[peer] = 1;
    places[peer] = size - 1 - peer;
  }
  MPI_Scatterv(out, counts, places, column, own, LENGTH, MPI_CHAR, 5, MPI_COMM_WORLD);
  MPI_Gatherv(own, LENGTH, MPI_CHAR, in, counts, places, column, 6, MPI_COMM_WORLD);
  EACH_CELL CHECK(in[row][peer] == value(rank == 6 ? 5 : rank, peer, row));
  MPI_Allgatherv(own, LENGTH, MPI_CHAR, in, counts, places, column, MPI_COMM_WORLD);
  EACH_CELL CHECK(in[row][peer] == value(5, peer, row));
  return MPI_Finalize();
}
