/* A job that checks that it has a clean machine of its own, or that leaves a mess behind.
 *
 * usage: tenant check | flood | jam | sleep */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft/hardware.h>
#include <weft/weft.h>

#define CHECK(condition) ((condition) ? (void)0 : (printf("failed: %s\n", #condition), abort()))

static volatile char untouched[1 << 14];
static char data[1 << 14];

/* Sends a packet over each link, straight through the FIFOs, and sees where they come in. */
static void check_links(int links) {
  for (int link = 0; link < links; link++) {
    while (weft_read(WEFT_FIFO_REQUEST_ROOM) == 0) {
    }
    weft_write(WEFT_FIFO_DESTINATION, WEFT_TO_LINK | (unsigned)link);
    weft_write(WEFT_FIFO_SEND_REQUEST, (uint64_t)weft_node());
  }
  for (int heard = 0; heard < links;) {
    const uint64_t arrival = weft_read(WEFT_FIFO_NEXT);
    if (arrival == 0) continue;
    CHECK(weft_read(WEFT_FIFO_RECEIVE) ==
          ((unsigned)weft_node() ^ 1U << (arrival & WEFT_NUMBER_MASK)));
    heard++;
  }
  usleep(1000); /* Until the others have all their packets too. */
}

static void check(void) {
  const int me = weft_node(), nodes = weft_nodes(), links = (int)weft_read(WEFT_LINKS);
  CHECK(1 << links == nodes);
  if (weft_read(WEFT_DESIGN) == WEFT_USER_LEVEL) check_links(links);
  for (size_t at = 0; at < sizeof untouched; at += 64) CHECK(untouched[at]++ == 0);

  int word = me == nodes - 1 ? 42 : 0;
  weft_broadcast(nodes - 1, &word, sizeof word);
  CHECK(word == 42);
  const int even[] = {2, 4, 6};
  word = me;
  if (nodes >= 8 && me % 2 == 0 && me < 8) {
    weft_multicast(0, even, 3, &word, sizeof word);
    CHECK(word == 0);
  }
  weft_barrier();

  int sum = 0, from = 0;
  MPI_Status status;
  MPI_Init(NULL, NULL);
  MPI_Sendrecv(&me, 1, MPI_INT, (me + 1) % nodes, 0, &from, 1, MPI_INT, MPI_ANY_SOURCE, 0,
               MPI_COMM_WORLD, &status);
  CHECK(status.MPI_SOURCE == (me + nodes - 1) % nodes && from == status.MPI_SOURCE);
  MPI_Allreduce(&me, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();
  if (me == 0) printf("%d nodes, sum %d\n", nodes, sum);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  if (strcmp(argv[1], "check") == 0) check();
  if (strcmp(argv[1], "sleep") == 0) sleep(1);
  const int jams = strcmp(argv[1], "jam") == 0;
  if (jams && weft_node() == 0) {
    weft_write(WEFT_WAKE_MASK, 0);
    for (;;) weft_sleep();
  }
  for (size_t bytes = 8; jams || strcmp(argv[1], "flood") == 0; bytes = (bytes + 200) % 512) {
    if (weft_node() != 0) weft_send(0, 0, data, bytes);
  }
  return 0;
}
