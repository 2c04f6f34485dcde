/* order SEED COUNT: every rank sends COUNT messages to every rank, of random sizes, tags and
 * communicators, and receives them in a random way. It works out from MPI's rule which message each
 * receive must get, and checks every byte. It aborts at the first difference. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { TAGS = 4, COMMS = 2, LONGEST = 20000, LAST_TAG = 99 };

struct message {
  int comm, tag, bytes, taken;
};

struct receive {
  int source, index;
  struct message message;
  unsigned char* data;
};

static uint64_t seed;
static int rank, ranks, count;
static MPI_Comm comms[COMMS];

static uint64_t mix(uint64_t z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

static uint64_t name_of(int from, int to, int index) {
  return mix(mix(seed) + ((uint64_t)from << 40) + ((uint64_t)to << 20) + (uint64_t)index);
}

static int draw(int bound) {
  static uint64_t draws;
  return (int)(mix(name_of(rank, rank, -1) + ++draws) % (uint64_t)bound);
}

static struct message message_of(int from, int to, int index) {
  const uint64_t name = name_of(from, to, index);
  const int kind = (int)(name >> 16 & 31);
  const int limit = kind == 0 ? LONGEST : kind < 5 ? 3000 : 60;
  const int bytes = kind == 0 ? limit - (int)(name >> 32 & 1) : (int)(name >> 40) % limit;
  return (struct message){(int)(name >> 8 & 7) == 0, (int)(name % TAGS), bytes, 0};
}

static unsigned char byte_of(uint64_t name, int place) {
  return (unsigned char)((name >> place % 7 * 8) + (uint64_t)place / 7);
}

static void require(int holds, const char* what, int source, int index) {
  if (holds) return;
  fprintf(stderr, "rank %d: wrong %s of message %d from %d\n", rank, what, index, source);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void compute(int steps) {
  for (volatile double step = 0; step < steps; step += 1) {
  }
}

static void send_one(int to, int index, MPI_Request* request) {
  const struct message message = message_of(rank, to, index);
  const uint64_t name = name_of(rank, to, index);
  unsigned char* data = malloc((size_t)message.bytes + 1);
  for (int place = 0; place < message.bytes; ++place) data[place] = byte_of(name, place);
  (draw(16) == 0 ? MPI_Issend : MPI_Isend)(data, message.bytes, MPI_BYTE, to, message.tag,
                                           comms[message.comm], request);
}

/* Asks for some message that is left, by its tag or not. The earliest that matches must come. */
static void receive_one(int source, struct message* all, struct receive* receive,
                        MPI_Request* request) {
  int wanted = 0;
  for (int skip = draw(4), index = 0; index < count && skip >= 0; ++index) {
    if (!all[index].taken) wanted = index, --skip;
  }
  const int tag = draw(3) == 0 ? MPI_ANY_TAG : all[wanted].tag, comm = all[wanted].comm;
  int index = 0;
  while (all[index].taken || all[index].comm != comm ||
         (tag != MPI_ANY_TAG && all[index].tag != tag))
    ++index;
  all[index].taken = 1;
  *receive = (struct receive){source, index, all[index], malloc(LONGEST)};
  MPI_Irecv(receive->data, LONGEST, MPI_BYTE, source, tag, comms[comm], request);
}

static void check(const struct receive* receive, const MPI_Status* status) {
  const int source = receive->source, index = receive->index;
  const uint64_t name = name_of(source, rank, index);
  int bytes = 0;
  MPI_Get_count(status, MPI_BYTE, &bytes);
  require(status->MPI_TAG == receive->message.tag, "tag", source, index);
  require(bytes == receive->message.bytes, "length", source, index);
  for (int place = 0; place < bytes; ++place)
    require(receive->data[place] == byte_of(name, place), "data", source, index);
}

/* Nothing else may come before each rank's last word, and the senders exit at once. */
static void say_last_word(void) {
  MPI_Send(&rank, 1, MPI_INT, 0, LAST_TAG, comms[0]);
  for (int heard = 0; rank == 0 && heard < ranks; ++heard) {
    int word = -1;
    MPI_Status status;
    MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[0], &status);
    require(status.MPI_TAG == LAST_TAG && word == status.MPI_SOURCE, "kind", word, count);
  }
  if (rank == 0) printf("%d messages in order\n", ranks * ranks * count);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc != 3) return 2;
  seed = strtoull(argv[1], NULL, 10);
  count = atoi(argv[2]);
  comms[0] = MPI_COMM_WORLD;
  MPI_Comm_dup(comms[0], &comms[1]);
  MPI_Comm_rank(comms[0], &rank);
  MPI_Comm_size(comms[0], &ranks);

  const int total = ranks * count;
  struct message* expected = calloc((size_t)total, sizeof *expected);
  struct receive* receives = calloc((size_t)total, sizeof *receives);
  MPI_Request* requests = calloc(2 * (size_t)total, sizeof *requests);
  MPI_Status* statuses = calloc(2 * (size_t)total, sizeof *statuses);
  for (int at = 0; at < total; ++at) expected[at] = message_of(at / count, rank, at % count);
  for (int sent = 0, posted = 0; sent + posted < 2 * total;) {
    if (posted == total || (sent < total && draw(2) == 0)) {
      send_one(sent % ranks, sent / ranks, &requests[total + sent]);
      ++sent;
    } else {
      const int source = posted % ranks;
      receive_one(source, expected + source * count, &receives[posted], &requests[posted]);
      ++posted;
    }
    if (draw(64) == 0) compute(20000);
  }
  MPI_Waitall(2 * total, requests, statuses);
  for (int at = 0; at < total; ++at) check(&receives[at], &statuses[at]);
  say_last_word();
  return MPI_Finalize();
}
