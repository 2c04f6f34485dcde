/* Wrong calls return the standard's class, go to the right handler, and leave MPI working. */
#include "report.h"

static int data[4], handled;

static void count_error(MPI_Comm* comm, int* code, ...) { handled++; }

static void expect(const char* what, int code, int expected) {
  int error_class;
  MPI_Error_class(code, &error_class);
  CHECK(error_class == expected);
  if (rank == 0) printf("%s\n", what);
}

static void arguments(MPI_Comm comm) {
  MPI_Datatype uncommitted;
  MPI_Type_contiguous(2, MPI_INT, &uncommitted);
  expect("rank", MPI_Send(data, 1, MPI_INT, size, 0, comm), MPI_ERR_RANK);
  expect("tag", MPI_Send(data, 1, MPI_INT, 0, -1, comm), MPI_ERR_TAG);
  expect("count", MPI_Send(data, -1, MPI_INT, 0, 0, comm), MPI_ERR_COUNT);
  expect("type", MPI_Send(data, 1, uncommitted, 0, 0, comm), MPI_ERR_TYPE);
  expect("buffer", MPI_Send(NULL, 1, MPI_INT, 0, 0, comm), MPI_ERR_BUFFER);
  expect("no room", MPI_Bsend(data, 1, MPI_INT, 0, 0, comm), MPI_ERR_BUFFER);
  expect("root", MPI_Bcast(data, 1, MPI_INT, -7, comm), MPI_ERR_ROOT);
  expect("op", MPI_Allreduce(data, data + 2, 1, MPI_FLOAT, MPI_BAND, comm), MPI_ERR_OP);
  expect("result", MPI_Comm_rank(comm, NULL), MPI_ERR_ARG);
  expect("topology", MPI_Cartdim_get(comm, data), MPI_ERR_TOPOLOGY);
  MPI_Type_free(&uncommitted);
}

static void truncation(MPI_Comm comm) {
  MPI_Request request;
  MPI_Status status;
  if (rank == 1) {
    for (int i = 0; i < 2; i++) MPI_Send(data, 4, MPI_INT, 0, 0, comm);
  } else if (rank == 0) {
    expect("truncated", MPI_Recv(data, 3, MPI_INT, 1, 0, comm, &status), MPI_ERR_TRUNCATE);
    MPI_Irecv(data, 3, MPI_INT, 1, 0, comm, &request);
    expect("one of many", MPI_Waitall(1, &request, &status), MPI_ERR_IN_STATUS);
    expect("in its status", status.MPI_ERROR, MPI_ERR_TRUNCATE);
  }
}

int main(int argc, char** argv) {
  MPI_Comm comm;
  MPI_Errhandler handler;
  start(&argc, &argv);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  arguments(comm);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  expect("communicator", MPI_Barrier(MPI_COMM_NULL), MPI_ERR_COMM);
  truncation(MPI_COMM_WORLD);
  report("handled", handled);
  return MPI_Finalize();
}
