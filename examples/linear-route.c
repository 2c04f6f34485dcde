/* Routes a permutation on a linear array, in steps that each move packets between neighbours only.
 * No two packets ever want one link, so n - 1 steps are enough. Any number of nodes.
 *
 * usage: linear-route [SEED] */
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { NONE = -1 };

typedef struct {
  int from, to;
} Packet;

/* Every node shuffles alike, so all know where each packet should go. */
static int* shuffle(int count, unsigned seed) {
  int* order = calloc((size_t)count, sizeof *order);
  if (order == NULL) exit(2);
  for (int next = 0; next < count; next++) {
    const int place = rand_r(&seed) % (next + 1);
    order[next] = order[place];
    order[place] = next;
  }
  return order;
}

/* Passes a packet one node along `direction`, and returns the one that comes from behind. */
static Packet shift(Packet packet, int direction) {
  const int ahead = weft_node() + direction, behind = weft_node() - direction;
  Packet arrived = {NONE, NONE};
  if (ahead >= 0 && ahead < weft_nodes()) weft_send(ahead, 0, &packet, sizeof packet);
  if (behind >= 0 && behind < weft_nodes()) weft_recv(behind, 0, &arrived, sizeof arrived, NULL);
  return arrived;
}

int main(int argc, char** argv) {
  const int me = weft_node(), nodes = weft_nodes();
  int* target = shuffle(nodes, argc > 1 ? (unsigned)atoi(argv[1]) : 1);

  const Packet own = {me, target[me]}, none = {NONE, NONE};
  Packet rightwards = own.to > me ? own : none, leftwards = own.to < me ? own : none;
  Packet delivered = own.to == me ? own : none;
  for (int step = 1; step < nodes; step++) {
    rightwards = shift(rightwards, 1);
    leftwards = shift(leftwards, -1);
    if (rightwards.to == me) delivered = rightwards, rightwards = none;
    if (leftwards.to == me) delivered = leftwards, leftwards = none;
  }

  const int right = delivered.from != NONE && target[delivered.from] == me;
  if (me == 0)
    printf("node 0 has the packet of node %d after %d steps\n", delivered.from, nodes - 1);
  free(target);
  return right ? 0 : 1;
}
