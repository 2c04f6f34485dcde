/* Eager messages of more than a fragment arrive intact whatever their receiver is doing. With an
 * argument, neither end may need the other to call the library. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { longest = 16384, batch = 12, rounds = 6 };
static unsigned char out[batch][longest], in[batch][longest + 1];
static int rank, ranks;

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))
static void fail(const char* condition) {
  fprintf(stderr, "rank %d: failed: %s\n", rank, condition);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void compute(long steps) {
  for (volatile long step = 0; step < steps; step++) {
  }
}

static int length_of(int seed) { return seed % 5 == 0 ? seed % 600 : 1025 + seed * 2741 % 15360; }

static void fill(unsigned char* data, int seed) {
  for (int at = 0; at < length_of(seed); at++) data[at] = (unsigned char)(at % 251 + seed);
}

static void check(const unsigned char* data, int seed, const MPI_Status* status) {
  int bytes;
  MPI_Get_count(status, MPI_BYTE, &bytes);
  REQUIRE(bytes == length_of(seed) && data[bytes] == 0xee);
  for (int at = 0; at < bytes; at++) REQUIRE(data[at] == (unsigned char)(at % 251 + seed));
}

/* Some receives are posted early, some after a while, and some only once a probe has seen them. */
static void shift(int round) {
  const int to = (rank + round) % ranks, from = (rank + ranks * rounds - round) % ranks;
  const int early = round % 3 * batch / 2;
  MPI_Request receives[batch], sends[batch];
  MPI_Status statuses[batch];
  for (int index = 0; index < batch; index++) {
    fill(out[index], (rank * rounds + round) * batch + index);
    in[index][length_of((from * rounds + round) * batch + index)] = 0xee;
  }
  for (int index = 0; index < early; index++)
    MPI_Irecv(in[index], longest, MPI_BYTE, from, round, MPI_COMM_WORLD, &receives[index]);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int index = 0; index < batch; index++) {
    const int bytes = length_of((rank * rounds + round) * batch + index);
    MPI_Isend(out[index], bytes, MPI_BYTE, to, round, MPI_COMM_WORLD, &sends[index]);
    compute(rand() % 400);
  }
  for (int index = early; index < batch; index++) {
    if (index % 2 == 0) MPI_Probe(from, round, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in[index], longest, MPI_BYTE, from, round, MPI_COMM_WORLD, &receives[index]);
  }
  MPI_Waitall(batch, receives, statuses);
  MPI_Waitall(batch, sends, MPI_STATUSES_IGNORE);
  for (int index = 0; index < batch; index++)
    check(in[index], (from * rounds + round) * batch + index, &statuses[index]);
}

static void truncate_one(void) {
  MPI_Request send;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Isend(out, 3000, MPI_BYTE, (rank + 1) % ranks, 0, MPI_COMM_WORLD, &send);
  in[0][2001] = 0xee;
  int error = MPI_Recv(in, 2001, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Error_class(error, &error);
  REQUIRE(error == MPI_ERR_TRUNCATE && in[0][2001] == 0xee);
  MPI_Wait(&send, MPI_STATUS_IGNORE);
}

/* All ranks send to all, more than the receivers have room for, while those compute or sleep. */
static void flood(int bytes) {
  enum { each = 40 };
  MPI_Request* sends = malloc(sizeof *sends * each * (size_t)ranks);
  out[0][bytes - 1] = (unsigned char)rank;
  for (int index = 0; index < each * ranks; index++)
    MPI_Isend(out, bytes, MPI_BYTE, index % ranks, index / ranks, MPI_COMM_WORLD, &sends[index]);
  rank % 2 == 0 ? compute(20000) : (void)usleep(2000);
  for (int index = each * ranks - 1; index >= 0; index--) {
    MPI_Recv(in, bytes, MPI_BYTE, index % ranks, index / ranks, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    REQUIRE(in[0][bytes - 1] == index % ranks);
  }
  MPI_Waitall(each * ranks, sends, MPI_STATUSES_IGNORE);
  free(sends);
  MPI_Barrier(MPI_COMM_WORLD);
}

/* Rank 1 is away for ten times as long as rank 0 may take. */
static void need_no_calls(void) {
  const long away = 500000;
  double start = MPI_Wtime();
  compute(away / 10);
  const double limit = MPI_Wtime() - start;
  MPI_Request sends[batch];
  MPI_Barrier(MPI_COMM_WORLD);
  start = MPI_Wtime();
  if (rank == 0) {
    for (int index = 0; index < 4 * batch; index++)
      MPI_Send(out, longest / 4, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    REQUIRE(MPI_Wtime() - start < limit);
  } else if (rank == 1) {
    compute(away);
    for (int index = 0; index < 4 * batch; index++)
      MPI_Recv(in, longest, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  start = MPI_Wtime();
  if (rank == 0) {
    for (int index = 0; index < 4; index++)
      MPI_Recv(in, longest, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    REQUIRE(MPI_Wtime() - start < limit);
  } else if (rank == 1) {
    for (int index = 0; index < 4; index++)
      MPI_Isend(out, longest, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &sends[index]);
    compute(away);
    MPI_Waitall(4, sends, MPI_STATUSES_IGNORE);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  srand((unsigned)rank + 1);
  for (int round = 0; round < rounds; round++) shift(round);
  truncate_one();
  MPI_Barrier(MPI_COMM_WORLD);
  flood(1025);
  flood(5000);
  if (argc > 1) need_no_calls();
  if (rank == 0) { /* To a rank that has ended. */
    usleep(5000);
    MPI_Send(out, 2000, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
