/* Loops whose polls lock in step with the messages, so that a few cycles of error in when a node
 * sees a message cost it a whole turn of its loop.
 *
 * usage: polling ping-pong|allreduce|alltoall|synchronous ROUNDS WORK BYTES */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static int work;

static void await(MPI_Request* request) {
  for (int done = 0; !done; MPI_Test(request, &done, MPI_STATUS_IGNORE)) {
    for (volatile int turn = 0; turn < work; turn++) {
    }
  }
}

int main(int argc, char** argv) {
  int rank = 0, size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  if (argc != 5) MPI_Abort(WORLD, 2);
  const int rounds = atoi(argv[2]), bytes = atoi(argv[4]);
  work = atoi(argv[3]);
  char* out = calloc((size_t)size, (size_t)bytes);
  char* in = calloc((size_t)size, (size_t)bytes);

  for (int round = 0; round < rounds; round++) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (strcmp(argv[1], "allreduce") == 0) {
      MPI_Iallreduce(out, in, bytes / 8, MPI_LONG, MPI_SUM, WORLD, &request);
    } else if (strcmp(argv[1], "alltoall") == 0) {
      MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, WORLD);
    } else if (strcmp(argv[1], "synchronous") == 0 && rank == 1) {
      MPI_Ssend(out, bytes, MPI_BYTE, 0, 0, WORLD);
    } else if (strcmp(argv[1], "ping-pong") == 0 && rank == round % 2) {
      MPI_Isend(out, bytes, MPI_BYTE, 1 - rank, 0, WORLD, &request);
    } else {
      MPI_Irecv(in, bytes, MPI_BYTE, 1 - rank, 0, WORLD, &request);
    }
    await(&request);
  }
  MPI_Finalize();
  return 0;
}
