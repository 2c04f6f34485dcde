/* Access to windows under each kind of synchronisation. */
#include "report.h"

enum { CELLS = 4000 };

static int *cells, own[CELLS], next, previous;
static MPI_Win window;

static void fences(void) {
  MPI_Datatype every_third;
  MPI_Type_vector(100, 1, 3, MPI_INT, &every_third);
  MPI_Type_commit(&every_third);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  MPI_Put(own, 3000, MPI_INT, next, 1000, 3000, MPI_INT, window);
  MPI_Accumulate(own, 100, MPI_INT, 0, 10, 1, every_third, MPI_SUM, window);
  MPI_Win_fence(0, window);
  report("put and accumulated", digest(cells, sizeof own));
  MPI_Get(own, 1, every_third, previous, 2000, 100, MPI_INT, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  report("got", digest(own, sizeof own));
}

static void post_and_start(void) {
  MPI_Group world, origin, target;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, &previous, &origin);
  MPI_Group_incl(world, 1, &next, &target);
  MPI_Win_post(origin, 0, window);
  MPI_Win_start(target, 0, window);
  MPI_Put(&rank, 1, MPI_INT, next, 5, 1, MPI_INT, window);
  MPI_Win_complete(window);
  MPI_Win_wait(window);
  report("posted", cells[5]);
}

static void locks(void) {
  int counter, ticket, one = 1, zero = 0, mark = rank + 1, old, sums[2];
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Get(&counter, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
  MPI_Win_flush(0, window);
  counter += mark;
  MPI_Put(&counter, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
  MPI_Win_unlock(0, window);

  MPI_Win_lock_all(0, window);
  MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 1, MPI_SUM, window);
  MPI_Compare_and_swap(&mark, &zero, &old, MPI_INT, 0, 2, window);
  MPI_Win_unlock_all(window);
  MPI_Allreduce((int[]){1 << ticket, old == 0}, sums, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  report("tickets", sums[0]);
  report("winners", sums[1]);
  report("counter", cells[0]);
}

int main(int argc, char** argv) {
  start(&argc, &argv);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  for (int i = 0; i < CELLS; i++) own[i] = rank * CELLS + i;
  cells = calloc(CELLS, sizeof *cells);
  MPI_Win_create(cells, CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD,
                 &window);
  fences();
  post_and_start();
  locks();
  MPI_Win_free(&window);
  return MPI_Finalize();
}
