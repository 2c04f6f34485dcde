/* matching COUNT SEED: every other rank starts COUNT random sends to rank 0, which receives and
 * probes in a random order, and checks each match against the standard's rule. With little memory
 * for messages, most of them have to wait at their senders. */
#include <string.h>

#include "report.h"

enum { TAGS = 24, COMMS = 2, MOST_INTS = 700, MOST_AT_ONCE = 20 };

typedef struct {
  int comm, tag, ints, taken;
} Message;

static int count;
static Message* messages; /* COUNT for each rank. */
static MPI_Comm comms[COMMS];
static unsigned long state;

static int draw(int limit) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return (int)((state >> 33) % (unsigned)limit);
}

static int first_match(int source, int comm, int tag) {
  for (int id = source * count; id < (source + 1) * count; id++) {
    const Message* m = &messages[id];
    if (!m->taken && m->comm == comm && (tag == MPI_ANY_TAG || tag == m->tag)) return id;
  }
  return -1;
}

static void check_status(const MPI_Status* status, int id) {
  int ints;
  MPI_Get_count(status, MPI_INT, &ints);
  CHECK(id >= 0 && status->MPI_SOURCE == id / count && status->MPI_TAG == messages[id].tag);
  CHECK(ints == messages[id].ints);
}

static void check_data(const int* data, int id) {
  for (int i = 0; i < messages[id].ints; i++) CHECK(data[i] == id + i);
}

static int any_left(void) {
  int id = count + draw((size - 1) * count);
  while (messages[id].taken) id = id + 1 < size * count ? id + 1 : count;
  return id;
}

static int perhaps_any_tag(int id) { return draw(4) == 0 ? MPI_ANY_TAG : messages[id].tag; }

/* Receives that are posted together match in that order. */
static int receive_together(int number) {
  static int data[MOST_AT_ONCE][MOST_INTS];
  int ids[MOST_AT_ONCE];
  MPI_Request requests[MOST_AT_ONCE];
  MPI_Status statuses[MOST_AT_ONCE];
  for (int i = 0; i < number; i++) {
    const int like = any_left(), tag = perhaps_any_tag(like), comm = messages[like].comm;
    ids[i] = first_match(like / count, comm, tag);
    messages[ids[i]].taken = 1;
    MPI_Irecv(data[i], MOST_INTS, MPI_INT, like / count, tag, comms[comm], &requests[i]);
  }
  MPI_Waitall(number, requests, statuses);
  for (int i = 0; i < number; i++) {
    check_status(&statuses[i], ids[i]);
    check_data(data[i], ids[i]);
  }
  return number;
}

static int receive_one(void) {
  static int data[MOST_INTS];
  const int like = any_left(), tag = perhaps_any_tag(like), comm = messages[like].comm;
  const int source = draw(2) ? MPI_ANY_SOURCE : like / count, way = draw(4);
  MPI_Status status;
  MPI_Message claimed;
  if (way == 0) MPI_Recv(data, MOST_INTS, MPI_INT, source, tag, comms[comm], &status);
  if (way == 1) MPI_Mprobe(source, tag, comms[comm], &claimed, &status);
  if (way == 2) MPI_Probe(source, tag, comms[comm], &status);
  for (int found = way != 3; !found;) {
    const int other = any_left();
    MPI_Iprobe(other / count, messages[other].tag, comms[messages[other].comm], &found, &status);
    MPI_Iprobe(source, tag, comms[comm], &found, &status);
  }
  const int id = first_match(status.MPI_SOURCE, comm, tag);
  check_status(&status, id);
  if (way == 1) MPI_Mrecv(data, MOST_INTS, MPI_INT, &claimed, &status);
  if (way >= 2)
    MPI_Recv(data, MOST_INTS, MPI_INT, id / count, status.MPI_TAG, comms[comm], &status);
  check_status(&status, id);
  check_data(data, id);
  return messages[id].taken = 1;
}

static void receive_all(void) {
  for (int left = (size - 1) * count; left > 0;) {
    const int number = 1 + draw(MOST_AT_ONCE);
    left -= draw(8) == 0 && number <= left ? receive_together(number) : receive_one();
  }
}

static void send_all(MPI_Comm unheard) {
  int* data = malloc((size_t)(count + MOST_INTS) * sizeof(int));
  MPI_Request* requests = malloc(2 * (size_t)count * sizeof *requests);
  for (int i = 0; i < count + MOST_INTS; i++) data[i] = rank * count + i;
  for (int i = 0; i < count; i++) {
    const Message* m = &messages[rank * count + i];
    (draw(8) == 0 ? MPI_Issend : MPI_Isend)(data + i, m->ints, MPI_INT, 0, m->tag, comms[m->comm],
                                            &requests[i]);
    requests[count + i] = MPI_REQUEST_NULL;
    if (draw(8) == 0) MPI_Issend(data, 1, MPI_INT, 0, i % 3, unheard, &requests[count + i]);
  }
  for (int i = 2 * count - 1, cancelled; i >= count; i--) {
    MPI_Status status;
    if (requests[i] == MPI_REQUEST_NULL) continue;
    MPI_Cancel(&requests[i]);
    MPI_Wait(&requests[i], &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
  }
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char** argv) {
  MPI_Comm unheard;
  start(&argc, &argv);
  count = atoi(argv[1]);
  state = (unsigned long)atoi(argv[2]);
  for (int i = 0; i < COMMS; i++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  MPI_Comm_dup(MPI_COMM_WORLD, &unheard);
  messages = malloc((size_t)(size * count) * sizeof *messages);
  for (int id = 0; id < size * count; id++)
    messages[id] = (Message){draw(COMMS), draw(TAGS), draw(draw(8) == 0 ? MOST_INTS : 8), 0};
  state += (unsigned long)rank;
  rank == 0 ? receive_all() : send_all(unheard);
  if (rank == 0) puts("all matched");
  return MPI_Finalize();
}
