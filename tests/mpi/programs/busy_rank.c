/* Rank 1 computes. No non-blocking call of rank 0's may wait for it, nor a flush of rank 2. */
#include <weft/hardware.h>

#include "report.h"

enum { CALLS = 100, MOST_INTS = 1000 };
#define WORLD MPI_COMM_WORLD

static const double busy_seconds = 0.1;
static int data[MOST_INTS], memory[MOST_INTS];
static double began;

static void begin(void) {
  MPI_Barrier(WORLD);
  began = MPI_Wtime();
  while (rank == 1 && MPI_Wtime() < began + busy_seconds) {
  }
}

static void check_prompt(void) { CHECK(MPI_Wtime() - began < busy_seconds / 2); }

static void sends(int ints) {
  /* What follows is stuck once the messages fill a FIFO, or a transport's memory. */
  const int overtakes =
      weft_read(WEFT_DESIGN) != WEFT_USER_LEVEL && (ints == 1 || weft_read(WEFT_TRANSPORT) == 0);
  MPI_Request requests[CALLS];
  int done;
  begin();
  for (int i = 0; i < CALLS && rank == 0; i++) {
    MPI_Isend(data, ints, MPI_INT, 1, i, WORLD, &requests[i]);
    MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
  }
  if (rank == 0 && overtakes) MPI_Ssend(NULL, 0, MPI_INT, 2, 0, WORLD);
  if (rank == 2 && overtakes) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank == 0) check_prompt();
  if (rank == 0) MPI_Waitall(CALLS, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < CALLS && rank == 1; i++)
    MPI_Recv(memory, ints, MPI_INT, 0, i, WORLD, MPI_STATUS_IGNORE);
}

/* The receiver accepts a long message, and then leaves it. */
static void abandoned_transfer(void) {
  static char large[100000];
  MPI_Request request = MPI_REQUEST_NULL;
  int done;
  if (rank == 0) MPI_Isend(large, sizeof large, MPI_CHAR, 1, 0, WORLD, &request);
  if (rank == 1) MPI_Irecv(large, sizeof large, MPI_CHAR, 0, 0, WORLD, &request);
  if (rank == 0) MPI_Send(NULL, 0, MPI_INT, 1, 1, WORLD);
  if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
  for (began = MPI_Wtime(); rank == 1 && MPI_Wtime() < began + busy_seconds;) {
  }
  for (int i = 0; i < CALLS && rank == 0; i++) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  if (rank == 0) check_prompt();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void puts_and_flush(MPI_Win window, int assertion, int ints) {
  begin();
  if (rank != 0) return;
  MPI_Win_lock_all(assertion, window);
  for (int i = 0; i < CALLS; i++) MPI_Put(data, ints, MPI_INT, 1, 0, ints, MPI_INT, window);
  MPI_Put(data, 1, MPI_INT, 2, 0, 1, MPI_INT, window);
  MPI_Win_flush(2, window);
  check_prompt();
  MPI_Win_unlock_all(window);
}

static void put_before_post(MPI_Win window) {
  MPI_Group world, other;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 1, (int[]){!rank}, &other);
  begin();
  if (rank == 0) {
    MPI_Win_start(other, 0, window);
    MPI_Put((int[]){7}, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
    check_prompt();
    MPI_Win_complete(window);
  } else if (rank == 1) {
    MPI_Iprobe(0, 0, WORLD, (int[1]){0}, MPI_STATUS_IGNORE);
    CHECK(memory[0] != 7);
    MPI_Win_post(other, 0, window);
    MPI_Win_wait(window);
    CHECK(memory[0] == 7);
  }
}

/* Rank 1 begins a long put to rank 2, and is then too busy to send the data. */
static void busy_origin(void) {
  static int large[10000];
  MPI_Win window;
  MPI_Win_create(large, sizeof large, sizeof(int), MPI_INFO_NULL, WORLD, &window);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
  if (rank == 1) MPI_Put(large, 9000, MPI_INT, 2, 1, 9000, MPI_INT, window);
  for (began = MPI_Wtime(); rank < 2 && MPI_Wtime() < began + busy_seconds / (rank ? 1 : 20);) {
  }
  if (rank == 0) {
    MPI_Put(data, 1, MPI_INT, 2, 0, 1, MPI_INT, window);
    MPI_Win_flush(2, window);
    check_prompt();
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  MPI_Win window;
  start(&argc, &argv);
  sends(1);
  sends(MOST_INTS);
  abandoned_transfer();
  MPI_Win_create(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, WORLD, &window);
  puts_and_flush(window, MPI_MODE_NOCHECK, 1);
  puts_and_flush(window, MPI_MODE_NOCHECK, 100);
  puts_and_flush(window, 0, 1);
  put_before_post(window);
  MPI_Win_free(&window);
  busy_origin();
  return MPI_Finalize();
}
