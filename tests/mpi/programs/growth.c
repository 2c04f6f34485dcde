/* Eight times as many messages, requests or objects must take not much over eight times as long. */
#include "report.h"

enum { FEW = 250, MANY = 8 * FEW };
#define WORLD MPI_COMM_WORLD
#define EACH(n) for (int i = 0; i < (n); i++)

static int data[MANY], handles[MANY]; /* All handles are ints. */

static void send_in_order(int n) {
  EACH(n) MPI_Isend(&data[i], 1, MPI_INT, 0, i, WORLD, &handles[i]);
}

static void post_in_reverse(int n) {
  EACH(n)
  MPI_Irecv(&data[i], 1, MPI_INT, i % 2 ? 1 : MPI_ANY_SOURCE, n - 1 - i, WORLD, &handles[i]);
}

static void posted(int n) {
  if (rank == 0) post_in_reverse(n);
  MPI_Barrier(WORLD);
  if (rank == 1) send_in_order(n);
  MPI_Waitall(n, handles, MPI_STATUSES_IGNORE);
}

static void unexpected(int n) {
  if (rank == 1) send_in_order(n);
  MPI_Barrier(WORLD);
  if (rank == 0) post_in_reverse(n);
  MPI_Waitall(n, handles, MPI_STATUSES_IGNORE);
}

static void wait_for_any(int n) {
  int index;
  rank == 0 ? post_in_reverse(n) : send_in_order(n);
  EACH(n) MPI_Waitany(n, handles, &index, MPI_STATUS_IGNORE);
}

static void test_all(int n) {
  rank == 0 ? post_in_reverse(n) : send_in_order(n);
  for (int done = 0; !done;) MPI_Testall(n, handles, &done, MPI_STATUSES_IGNORE);
}

static void cancelled(int n) {
  post_in_reverse(n);
  EACH(n) MPI_Cancel(&handles[n - 1 - i]);
  MPI_Waitall(n, handles, MPI_STATUSES_IGNORE);
}

static void freed_requests(int n) {
  EACH(rank == 1 ? n : 0) {
    MPI_Issend(&data[i], 1, MPI_INT, 0, i, WORLD, handles);
    MPI_Request_free(handles);
  }
  MPI_Barrier(WORLD);
  EACH(rank == 0 ? n : 0) MPI_Recv(data, 1, MPI_INT, 1, i, WORLD, MPI_STATUS_IGNORE);
}

static void collectives(int n) {
  EACH(n) MPI_Iallreduce(MPI_IN_PLACE, &data[i], 1, MPI_INT, MPI_MAX, WORLD, &handles[i]);
  MPI_Waitall(n, handles, MPI_STATUSES_IGNORE);
}

static void windows(int n) {
  EACH(n) MPI_Win_create(&data[i], sizeof(int), 1, MPI_INFO_NULL, WORLD, &handles[i]);
  EACH(n) MPI_Win_free(&handles[i]);
}

static void attached_memory(int n) {
  MPI_Win window;
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
  EACH(n) MPI_Win_attach(window, &data[i * 7 % n], sizeof(int));
  MPI_Win_lock_all(0, window);
  EACH(n) MPI_Put(&n, 1, MPI_INT, rank, (MPI_Aint)&data[i], 1, MPI_INT, window);
  MPI_Win_unlock_all(window);
  EACH(n) CHECK(data[i] == n);
  EACH(n) MPI_Win_detach(window, &data[i]);
  MPI_Win_free(&window);
}

static void attributes(int n) {
  MPI_Comm comm;
  EACH(n) MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &handles[i], NULL);
  EACH(n) MPI_Comm_set_attr(MPI_COMM_SELF, handles[i], &data[i]);
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  EACH(n) {
    int *value, found;
    MPI_Comm_get_attr(comm, handles[i], &value, &found);
    CHECK(found && value == &data[i]);
    MPI_Comm_delete_attr(MPI_COMM_SELF, handles[i]);
    MPI_Comm_free_keyval(&handles[i]);
  }
  MPI_Comm_free(&comm);
}

static void named_objects(int n) {
  EACH(n) MPI_Comm_dup(MPI_COMM_SELF, &handles[i]);
  EACH(n) MPI_Comm_set_name(handles[i], "name");
  EACH(n) MPI_Comm_free(&handles[i]);
}

static double seconds(void (*work)(int), int n) {
  MPI_Barrier(WORLD);
  const double begin = MPI_Wtime();
  work(n);
  MPI_Barrier(WORLD);
  return MPI_Wtime() - begin;
}

#define CASE(work) \
  { #work, work }

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*work)(int);
  } cases[] = {CASE(posted),          CASE(unexpected),     CASE(wait_for_any), CASE(test_all),
               CASE(cancelled),       CASE(freed_requests), CASE(collectives),  CASE(windows),
               CASE(attached_memory), CASE(attributes),     CASE(named_objects)};
  start(&argc, &argv);
  EACH((int)(sizeof cases / sizeof *cases)) {
    const double few = seconds(cases[i].work, FEW), ratio = seconds(cases[i].work, MANY) / few;
    if (rank == 0) printf("%s: %.1f times as long\n", cases[i].name, ratio);
    CHECK(ratio < 12);
  }
  return MPI_Finalize();
}
