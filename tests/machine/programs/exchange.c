/* Random messages between all nodes, of all lengths and alignments. Every node can work out all of
 * them from the seed, and checks each byte and the order.
 *
 * usage: exchange SEED MESSAGES LONGEST */
#include <string.h>
#include <weft/weft.h>

#include "check.h"

typedef struct {
  int from, to, tag;
  size_t bytes, skew;
  unsigned char* data;
  weft_request request;
} Message;

static uint64_t state;

static size_t random_below(size_t bound) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (state >> 33) % bound;
}

static unsigned char pattern(int index, size_t at) {
  return (unsigned char)((size_t)index * 31 + at * 7 + at / 251);
}

static void check_content(const Message* message, int index) {
  for (size_t at = 0; at < message->bytes; at++)
    CHECK(message->data[message->skew + at] == pattern(index, at));
  CHECK(message->data[message->skew + message->bytes] == 0xee);
}

static void point_to_point(int count, size_t longest) {
  const int me = weft_node();
  Message* messages = calloc((size_t)count, sizeof *messages);
  for (int index = 0; index < count; index++) {
    Message* m = &messages[index];
    m->from = (int)random_below((size_t)weft_nodes());
    m->to = random_below(3) == 0 ? 0 : (int)random_below((size_t)weft_nodes());
    m->tag = (int)random_below(3);
    m->bytes = random_below(longest + 1) >> random_below(10);
    m->skew = random_below(8);
    if (m->from != me) continue;
    unsigned char* data = (unsigned char*)malloc(m->bytes + 8) + m->skew;
    for (size_t at = 0; at < m->bytes; at++) data[at] = pattern(index, at);
    weft_start_send(&m->request, m->to, m->tag, data, m->bytes);
  }
  /* Tag 2 is received first, so that the others have to wait. */
  for (int pass = 0; pass < 2; pass++) {
    for (int index = 0; index < count; index++) {
      Message* m = &messages[index];
      if (m->to != me || (m->tag == 2) != (pass == 0)) continue;
      m->data = memset(malloc(m->bytes + 16), 0xee, m->bytes + 16);
      weft_status status;
      CHECK(weft_recv(m->from, pass == 0 ? 2 : WEFT_ANY, m->data + m->skew, m->bytes + 4,
                      &status) == m->bytes);
      CHECK(status.from == m->from && status.tag == m->tag);
      check_content(m, index);
    }
  }
  for (int index = 0; index < count; index++) {
    if (messages[index].from == me) weft_wait(&messages[index].request, NULL);
  }
}

static void truncation(size_t bytes) {
  const int next = (weft_node() + 1) % weft_nodes();
  unsigned char *out = memset(malloc(bytes), 5, bytes), in[12] = {0};
  weft_request request;
  weft_start_send(&request, next, 9, out, bytes);
  CHECK(weft_recv(WEFT_ANY, 9, in, 11, NULL) == bytes);
  CHECK(in[10] == 5 && in[11] == 0);
  weft_wait(&request, NULL);
}

static void collectives(size_t longest) {
  for (int round = 0; round < 3; round++) {
    const int root = (int)random_below((size_t)weft_nodes());
    const size_t bytes = random_below(longest / 4 + 1);
    int* others = malloc(sizeof(int) * (size_t)weft_nodes());
    int count = 0, takes_part = root == weft_node();
    for (int node = weft_nodes() - 1; node >= 0; node--) {
      if (node == root || (round != 0 && random_below(2) == 0)) continue;
      others[count++] = node;
      takes_part |= node == weft_node();
    }
    Message m = {.bytes = bytes, .data = memset(malloc(bytes + 1), 0xee, bytes + 1)};
    for (size_t at = 0; at < bytes && root == weft_node(); at++) m.data[at] = pattern(round, at);
    if (round == 0) weft_broadcast(root, m.data, bytes);
    if (round != 0 && takes_part) weft_multicast(root, others, count, m.data, bytes);
    if (takes_part) check_content(&m, round);
  }
}

int main(int argc, char** argv) {
  CHECK(argc == 4);
  state = strtoul(argv[1], NULL, 10);
  const size_t longest = strtoul(argv[3], NULL, 10);
  point_to_point(atoi(argv[2]), longest);
  weft_barrier();
  truncation(longest + 12);
  collectives(longest);
  weft_barrier();
  if (weft_node() == 0) puts("all arrived");
  return 0;
}
