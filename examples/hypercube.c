/* Broadcast, scatter and gather along a hypercube's binomial tree. Each takes log2 n steps, and
 * every message crosses one link. It needs a power of 2 nodes.
 *
 * usage: hypercube [ROOT] */
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

/* Nodes are renamed so that the root is 0. Node `me` then heads the subcube of `span` nodes from
 * `me` on, and its parent is `me - span`. */
static int root, me, span;

static void send_to(int node, const long* values, int count) {
  weft_send(node ^ root, 0, values, (size_t)count * sizeof *values);
}

static void receive_from(int node, long* values, int count) {
  weft_recv(node ^ root, 0, values, (size_t)count * sizeof *values, NULL);
}

static void broadcast(long* value) {
  if (me != 0) receive_from(me - span, value, 1);
  for (int half = span / 2; half > 0; half /= 2) send_to(me + half, value, 1);
}

/* `values` has one for each node of the subcube, and this node's own comes first. */
static void scatter(long* values) {
  if (me != 0) receive_from(me - span, values, span);
  for (int half = span / 2; half > 0; half /= 2) send_to(me + half, values + half, half);
}

static void gather(long* values) {
  for (int half = 1; half < span; half *= 2) receive_from(me + half, values + half, half);
  if (me != 0) send_to(me - span, values, span);
}

int main(int argc, char** argv) {
  const int nodes = weft_nodes();
  root = argc > 1 ? atoi(argv[1]) : 0;
  if ((nodes & (nodes - 1)) != 0 || root < 0 || root >= nodes) {
    if (weft_node() == 0)
      fprintf(stderr, "hypercube needs a power of 2 nodes, one of them the root\n");
    return 2;
  }
  me = weft_node() ^ root;
  span = me == 0 ? nodes : me & -me;
  long* values = calloc((size_t)span, sizeof *values);
  if (values == NULL) return 2;

  /* Each node multiplies its share by the broadcast factor, and adds its own number. */
  long factor = me == 0 ? 1000 : 0;
  for (int node = 0; me == 0 && node < nodes; node++) values[node] = node + 1;
  broadcast(&factor);
  scatter(values);
  values[0] = values[0] * factor + weft_node();
  gather(values);

  int wrong = 0;
  for (int node = 0; me == 0 && node < nodes; node++)
    wrong += values[node] != (node + 1) * 1000L + (node ^ root);
  if (me == 0) printf("node %d gathered %d values, with %d wrong\n", root, nodes, wrong);
  free(values);
  return wrong != 0;
}
