/* Deadlocks in the MPI call that its argument names. */
#include <mpi.h>
#include <string.h>

int main(int argc, char** argv) {
  int rank, size, word = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int left = (rank + size - 1) % size;
  if (strcmp(argv[1], "MPI_Recv") == 0)
    MPI_Recv(&word, 1, MPI_INT, left, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* MPI_Recv */
  if (strcmp(argv[1], "MPI_Ssend") == 0)
    MPI_Ssend(&word, 1, MPI_INT, left, 42, MPI_COMM_WORLD); /* MPI_Ssend */
  if (strcmp(argv[1], "MPI_Probe") == 0)
    MPI_Probe(left, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* MPI_Probe */
  MPI_Finalize();
  return 0;
}
