/* A PRAM's concurrent reads and writes, and compaction, in MPI. Each node is one processor and owns
 * one cell. Requests are sorted by address and combined, so however many want a cell, its owner is
 * asked once. Any number of nodes. */
#include <mpi.h>
#include <stdio.h>

typedef struct {
  int address, asker, value;
} Request;

static int me, nodes;

/* The exclusive read and write that all else is built on. MPI_PROC_NULL sits one out. */
static int exposed;
static MPI_Win window;

static int read_from(int node, int own_cell) {
  int value = 0;
  exposed = own_cell;
  MPI_Win_fence(0, window);
  MPI_Get(&value, 1, MPI_INT, node, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  return value;
}

/* Returns this node's cell afterwards. */
static int write_to(int node, int value, int own_cell) {
  exposed = own_cell;
  MPI_Win_fence(0, window);
  MPI_Put(&value, 1, MPI_INT, node, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  return exposed;
}

static int existing(int node) { return node >= 0 && node < nodes ? node : MPI_PROC_NULL; }

/* A node that does not exist gives a request for no address. */
static Request pass(Request request, int to, int from) {
  Request got = {-1, -1, 0};
  MPI_Sendrecv(&request, 3, MPI_INT, existing(to), 0, &got, 3, MPI_INT, existing(from), 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return got;
}

/* Bitonic sort, in the form whose comparators all point one way, which suits any size. */
static Request sort(Request own) {
  for (int size = 2; size / 2 < nodes; size *= 2) {
    for (int half = size / 2; half > 0; half /= 2) {
      const int partner = me ^ (half == size / 2 ? size - 1 : half);
      const Request other = pass(own, partner, partner);
      if (partner > me ? partner < nodes && other.address < own.address
                       : other.address > own.address)
        own = other;
    }
  }
  return own;
}

/* The sum of the values of this sorted request and of those before it with the same address. */
static int running_sum(Request own) {
  for (int distance = 1; distance < nodes; distance *= 2) {
    const Request before = pass(own, me + distance, me - distance);
    if (before.address == own.address) own.value += before.value;
  }
  return own.value;
}

static int random_access_read(int address, int own_cell) {
  Request request = sort((Request){address, me, 0});
  const int is_first = pass(request, me + 1, me - 1).address != request.address;
  request.value = read_from(is_first ? request.address : MPI_PROC_NULL, own_cell);
  return write_to(request.asker, running_sum(request), 0);
}

/* Values for one cell are added up. Returns this node's cell afterwards. */
static int random_access_write(int address, int value, int own_cell) {
  const Request request = sort((Request){address, me, value});
  const int is_last = pass(request, me - 1, me + 1).address != request.address;
  return write_to(is_last ? request.address : MPI_PROC_NULL, running_sum(request), own_cell);
}

/* Moves the marked values to the first nodes, in order. The other nodes get -1. */
static int compact(int value, int marked) {
  int marked_so_far = 0;
  MPI_Scan(&marked, &marked_so_far, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return write_to(marked ? marked_so_far - 1 : MPI_PROC_NULL, value, -1);
}

static int address_of(int node) { return (int)(((long)node * node + 3) % nodes); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &nodes);
  MPI_Win_create(&exposed, sizeof exposed, sizeof exposed, MPI_INFO_NULL, MPI_COMM_WORLD, &window);

  int sum = 0; /* Of what the nodes will write here. */
  for (int node = 0; node < nodes; node++) sum += address_of(node) == me ? node + 1 : 0;

  int wrong[3];
  wrong[0] = random_access_read(address_of(me), 100 + me) != 100 + address_of(me);
  wrong[1] = random_access_write(address_of(me), me + 1, -1) != (sum != 0 ? sum : -1);
  wrong[2] = compact(100 + me, me % 3 == 1) != (3 * me + 1 < nodes ? 100 + 3 * me + 1 : -1);
  MPI_Allreduce(MPI_IN_PLACE, wrong, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (me == 0) printf("wrong: %d read, %d written, %d compacted\n", wrong[0], wrong[1], wrong[2]);

  MPI_Win_free(&window);
  MPI_Finalize();
  return wrong[0] || wrong[1] || wrong[2];
}
