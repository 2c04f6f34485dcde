/* A broadcast of long data must be no slower than a loop of sends from the root. */
#include <weft/weft.h>

#include "report.h"

static char data[400000];

static double seconds(int way, int bytes) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double begin = MPI_Wtime();
  if (way == 0) MPI_Bcast(data, bytes, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (way == 1) weft_broadcast(0, data, (size_t)bytes);
  if (way == 2 && rank != 0)
    MPI_Recv(data, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int to = 1; way == 2 && rank == 0 && to < size; to++)
    MPI_Send(data, bytes, MPI_CHAR, to, 0, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime() - begin;
}

int main(int argc, char** argv) {
  start(&argc, &argv);
  for (int bytes = 4000; bytes <= (int)sizeof data; bytes *= 10) {
    const double loop = seconds(2, bytes);
    CHECK(seconds(0, bytes) < loop);
    CHECK(seconds(1, bytes) < loop);
  }
  return MPI_Finalize();
}
