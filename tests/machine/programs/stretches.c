/* Computes for long stretches of unequal length, while messages come and go and a timer signals.
 * Each stretch ends in another way. What it prints depends on when each of those happened.
 *
 * usage: stretches ROUNDS */
#include <mpi.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { WORDS = 4096, ENDINGS = 5 };

static volatile uint64_t in[WORDS], out[WORDS];
static volatile sig_atomic_t signals;
static uint64_t hash;

static void count_signal(int number) { signals += number; }

/* It races with the transfers on purpose, so that a word that moves early or late shows. */
static void compute(int turns) {
  double sum = 0;
  for (int turn = 0; turn < turns; turn++) {
    hash = hash * 31 + in[turn % WORDS] + (uint64_t)signals;
    out[turn % WORDS] = hash;
    sum += 1.0 / (turn + 1);
  }
  hash += (uint64_t)(sum * 1e6);
}

static void end_stretch(int how) {
  if (how == 0) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (how == 1) __atomic_fetch_add(&hash, 1, __ATOMIC_RELAXED);
  if (how == 2) hash += (uint64_t)(MPI_Wtime() * 1e9);
  if (how == 3) hash += (uint64_t)getpid();
}

int main(int argc, char** argv) {
  int rank = 0, size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  signal(SIGALRM, count_signal);
  if (rank % 3 == 1) setitimer(ITIMER_REAL, &(struct itimerval){{0, 7000}, {0, 3000}}, NULL);

  for (int round = 0; round < atoi(argv[1]); round++) {
    const int step = 1 + round % (size - 1), words = round % 2 == 0 ? 8 : WORDS;
    MPI_Request requests[2];
    MPI_Irecv((void*)in, words, MPI_UINT64_T, (rank + size - step) % size, 0, MPI_COMM_WORLD,
              &requests[0]);
    compute(200 << (rank + round) % 10);
    end_stretch((rank + round) % ENDINGS);
    MPI_Isend((void*)out, words, MPI_UINT64_T, (rank + step) % size, 0, MPI_COMM_WORLD,
              &requests[1]);
    compute(200 << (3 * rank + round) % 8);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }

  uint64_t all = 0;
  MPI_Reduce(&hash, &all, 1, MPI_UINT64_T, MPI_BXOR, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%llx\n", (unsigned long long)all);
  MPI_Finalize();
  return 0;
}
