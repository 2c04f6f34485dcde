/* What is left to do when a request has ended, or another rank has. */
#include <unistd.h>

#include "report.h"

static void buffer_is_the_programs_once_done(void) {
  int in[3] = {0}, done = 0;
  MPI_Datatype type;
  MPI_Request request;
  MPI_Type_vector(2, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Irecv(in, 1, type, 0, 0, MPI_COMM_SELF, &request);
  MPI_Send((int[]){1, 2}, 2, MPI_INT, 0, 0, MPI_COMM_SELF);
  while (!done) MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
  CHECK(in[0] == 1 && in[2] == 2);
  in[2] = 200;
  MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(in[2] == 200);
}

static void cancel_to_finalized_rank(void) {
  MPI_Request request;
  MPI_Status status;
  int cancelled;
  usleep(1000);
  MPI_Issend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  CHECK(cancelled);
}

static void access_to_finalizing_rank(void) {
  MPI_Win window;
  int theirs = 0;
  MPI_Win_create(&rank, sizeof rank, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  if (rank != 0) return;
  usleep(1000);
  MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
  MPI_Get(&theirs, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
  MPI_Win_unlock(1, window);
  CHECK(theirs == 1);
}

int main(int argc, char** argv) {
  start(&argc, &argv);
  buffer_is_the_programs_once_done();
  if (argv[1][0] == 'w') access_to_finalizing_rank();
  if (argv[1][0] == 'c' && rank == 0) cancel_to_finalized_rank();
  return MPI_Finalize();
}
