/* Rank 0 hands out tasks, and the others work on them in whatever order they come.
 *
 *     task-farm [TASKS [STEPS FOR EACH]]
 *
 * A worker has several slots, each with its own tag, so a task that is held up need not hold up the
 * others. Each result earns its slot the next task. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 8, WORDS = 100, NO_MORE = -1 };

static long work(long task, int steps) {
  unsigned long value = (unsigned long)task;
  for (int step = 0; step < steps; ++step) value = value * 6364136223846793005UL + 1;
  return (long)(value >> 48);
}

static void hand_out(long* next, long tasks, int worker, int slot) {
  const long task[WORDS] = {*next < tasks ? (*next)++ : NO_MORE};
  MPI_Send(task, task[0] == NO_MORE ? 1 : WORDS, MPI_LONG, worker, slot, MPI_COMM_WORLD);
}

static void manage(long tasks, int ranks) {
  long next = 0, sum = 0, results[SLOTS];
  MPI_Request requests[SLOTS];
  for (int slot = 0; slot < SLOTS; ++slot) {
    MPI_Irecv(&results[slot], 1, MPI_LONG, MPI_ANY_SOURCE, slot, MPI_COMM_WORLD, &requests[slot]);
    for (int worker = 1; worker < ranks; ++worker) hand_out(&next, tasks, worker, slot);
  }
  for (long done = 0; done < tasks; ++done) {
    int slot = 0;
    MPI_Status status;
    MPI_Waitany(SLOTS, requests, &slot, &status);
    sum += results[slot];
    MPI_Irecv(&results[slot], 1, MPI_LONG, MPI_ANY_SOURCE, slot, MPI_COMM_WORLD, &requests[slot]);
    hand_out(&next, tasks, status.MPI_SOURCE, slot);
  }
  for (int slot = 0; slot < SLOTS; ++slot) MPI_Cancel(&requests[slot]);
  MPI_Waitall(SLOTS, requests, MPI_STATUSES_IGNORE);
  printf("%ld tasks, sum %ld\n", tasks, sum);
}

static void serve(int steps) {
  long tasks[SLOTS][WORDS];
  MPI_Request requests[SLOTS];
  for (int slot = 0; slot < SLOTS; ++slot)
    MPI_Irecv(tasks[slot], WORDS, MPI_LONG, 0, slot, MPI_COMM_WORLD, &requests[slot]);
  for (int open = SLOTS; open > 0;) {
    int slot = 0;
    MPI_Waitany(SLOTS, requests, &slot, MPI_STATUS_IGNORE);
    if (tasks[slot][0] == NO_MORE) {
      --open;
      continue;
    }
    const long result = work(tasks[slot][0], steps);
    MPI_Irecv(tasks[slot], WORDS, MPI_LONG, 0, slot, MPI_COMM_WORLD, &requests[slot]);
    MPI_Send(&result, 1, MPI_LONG, 0, slot, MPI_COMM_WORLD);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks < 2) {
    fprintf(stderr, "task-farm needs 2 nodes or more\n");
  } else if (rank == 0) {
    manage(argc > 1 ? atol(argv[1]) : 400, ranks);
  } else {
    serve(argc > 2 ? atoi(argv[2]) : 10000);
  }
  MPI_Finalize();
  return ranks < 2 ? 2 : 0;
}
