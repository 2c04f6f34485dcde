/* Every mode and way of completion, round a ring, with short and long messages. */
#include <string.h>

#include "report.h"

enum { LONG = 20000 };

static const MPI_Comm world = MPI_COMM_WORLD; /* Handles are constant expressions. */
static int next, previous, out[LONG], in[LONG];

/* A profiler's wrapper takes the place of the library's call. */
static int synchronous_sends;
int MPI_Issend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request* request) {
  synchronous_sends++;
  return PMPI_Issend(data, count, type, to, tag, comm, request);
}

static void modes(int count) {
  int (*const sends[])(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*) = {
      MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend};
  static char attached[sizeof out + MPI_BSEND_OVERHEAD];
  MPI_Buffer_attach(attached, sizeof attached);
  for (int mode = 0; mode < 4; mode++) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int received;
    memset(in, 0, sizeof in);
    MPI_Irecv(in, LONG, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &requests[0]);
    MPI_Barrier(world);
    sends[mode](out + mode, count, MPI_INT, next, mode, world, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Get_count(&statuses[0], MPI_INT, &received);
    CHECK(received == count && statuses[0].MPI_SOURCE == previous && statuses[0].MPI_TAG == mode);
    report("received", digest(in, sizeof in));
  }
  void* address;
  int bytes;
  MPI_Buffer_detach(&address, &bytes);
  CHECK(address == attached && bytes == sizeof attached);
}

static void persistent(void) {
  MPI_Request requests[2];
  MPI_Datatype every_other;
  MPI_Type_vector(50, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  MPI_Recv_init(in, 1, every_other, previous, 0, world, &requests[0]);
  MPI_Send_init(out, 50, MPI_INT, next, 0, world, &requests[1]);
  MPI_Type_free(&every_other);
  for (int round = 0; round < 3; round++) {
    out[round] = -round;
    MPI_Startall(2, requests);
    for (int left = 2, index; left > 0; left--) MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    report("persistent", digest(in, 400));
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

static void probes(void) {
  MPI_Request sends[3];
  MPI_Message message;
  MPI_Status status;
  int count, found;
  for (int i = 0; i < 3; i++) MPI_Isend(out, i + 1, MPI_INT, next, 7, world, &sends[i]);
  MPI_Mprobe(previous, 7, world, &message, &status);
  MPI_Probe(MPI_ANY_SOURCE, 7, world, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  report("length after the claimed message", count);
  MPI_Recv(in, 9, MPI_INT, previous, 7, world, MPI_STATUS_IGNORE);
  do MPI_Iprobe(previous, MPI_ANY_TAG, world, &found, &status);
  while (!found);
  MPI_Get_count(&status, MPI_DOUBLE, &count);
  report("three ints as doubles", count);
  MPI_Recv(in, 9, MPI_INT, previous, 7, world, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 9, MPI_INT, &message, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  report("length of the claimed message", count);
  MPI_Waitall(3, sends, MPI_STATUSES_IGNORE);
}

static void oddities(void) {
  MPI_Request request;
  MPI_Status status;
  int cancelled, value = rank;
  MPI_Irecv(in, 1, MPI_INT, previous, 99, world, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  report("cancelled", cancelled);
  MPI_Sendrecv_replace(&value, 1, MPI_INT, rank + 1 < size ? next : MPI_PROC_NULL, 0,
                       rank > 0 ? previous : MPI_PROC_NULL, 0, world, &status);
  report("shifted", value);
  report("from", status.MPI_SOURCE);
}

int main(int argc, char** argv) {
  start(&argc, &argv);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  for (int i = 0; i < LONG; i++) out[i] = rank * LONG + i;
  modes(3);
  modes(LONG - 4);
  persistent();
  probes();
  oddities();
  report("profiled", synchronous_sends);
  return MPI_Finalize();
}
