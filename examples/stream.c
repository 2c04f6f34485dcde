/* Rank 0 sends rank 1 a stream of messages, and rank 1 gives their rate and their delay.
 *
 *     stream [MESSAGES [BYTES [MICROSECONDS BETWEEN SENDS]]]
 *
 * Each message carries the time at which it was due to be sent; all nodes' clocks agree. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void send_all(double* message, int count, int bytes, double gap) {
  const double start = MPI_Wtime();
  for (int sent = 0; sent < count; ++sent) {
    message[0] = gap > 0 ? start + sent * gap : MPI_Wtime();
    while (MPI_Wtime() < message[0]) {
    }
    MPI_Send(message, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  }
}

static void receive_all(double* message, int count, int bytes) {
  double start = 0, delays = 0;
  for (int received = 0; received < count; ++received) {
    MPI_Recv(message, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (received == 0) start = message[0];
    delays += MPI_Wtime() - message[0];
  }
  printf("%.1f MB/s, mean delay %.0f us\n", 1e-6 * count * bytes / (MPI_Wtime() - start),
         1e6 * delays / count);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int count = argc > 1 ? atoi(argv[1]) : 100, bytes = argc > 2 ? atoi(argv[2]) : 4096;
  const double gap = argc > 3 ? 1e-6 * atof(argv[3]) : 0;
  double* message = count > 0 && bytes >= (int)sizeof(double) ? calloc(1, (size_t)bytes) : NULL;
  if (message == NULL || ranks < 2) {
    if (rank == 0) fprintf(stderr, "stream needs 2 nodes, and messages of 8 bytes or more\n");
    MPI_Finalize();
    return 2;
  }
  if (rank == 0) send_all(message, count, bytes, gap);
  if (rank == 1) receive_all(message, count, bytes);
  free(message);
  return MPI_Finalize();
}
