/* Goes wrong in the way that its argument names. The tests find lines by the marks in comments. */
#include <stdlib.h>
#include <string.h>
#include <weft/hardware.h>
#include <weft/ledger.h>
#include <weft/weft.h>

static char large[1 << 18];
static int* volatile nowhere;
static volatile int steps;

__attribute__((always_inline)) static inline void await(int from, int tag) {
  weft_recv(from, tag, NULL, 0, NULL); /* await */
  ++steps;
}

__attribute__((noinline)) static void ring(void) {
  await((weft_node() + 1) % weft_nodes(), 7); /* ring */
}

__attribute__((noinline)) static void crash(void) { *nowhere = 1; /* crash */ }

__attribute__((noinline)) static void spin(void) {
  while (nowhere == NULL) ++steps; /* spin */
}

static int recurse(volatile int depth) { return depth < 0 ? 0 : recurse(depth + 1) + depth; }

/* For the user-level interface: node 0 sends to node 1, which never reads. */
static void flood(void) {
  while (weft_node() != 0) weft_sleep();
  weft_write(WEFT_FIFO_DESTINATION, 1);
  weft_write(WEFT_WAKE_MASK, WEFT_ON_FIFO_REQUEST_ROOM);
  for (;; weft_sleep()) {
    if (weft_read(WEFT_FIFO_REQUEST_ROOM) != 0) weft_write(WEFT_FIFO_SEND_REQUEST, 0);
  }
}

/* Lists that run in a circle, or lead out of memory. */
static void forge_ledger(void) {
  static uint64_t item[10], first = (uint64_t)item, wild = UINT64_MAX - 5;
  static struct weft_ledger ledger;
  item[WEFT_REQUEST_NEXT / 8] = first;
  item[WEFT_REQUEST_PEER / 8] = 0x800000007fffffff;
  ledger = (struct weft_ledger){(uint64_t)&first, (uint64_t)&wild, wild, 0, 0, 0, 0};
  weft_write(WEFT_LEDGER, (uint64_t)&ledger);
}

int main(int argc, char** argv) {
  const char* deed = argv[argc - 1];
  const int node = weft_node(), last = weft_nodes() - 1;
  if (strcmp(deed, "ring") == 0) ring(); /* call of ring */
  if (strcmp(deed, "pairs") == 0) weft_send(node ^ 1, 3, large, sizeof large);
  if (strcmp(deed, "tags") == 0 && node == 0) weft_send(1, 5, NULL, 0);
  if (strcmp(deed, "tags") == 0 && node == 1) await(0, 6);
  if (strcmp(deed, "barrier") == 0 && node != last) weft_barrier();
  if (strcmp(deed, "flood") == 0) flood();
  if (strcmp(deed, "scatter") == 0) await(node * node % (last + 1), node * 7919 % 10007);
  if (strcmp(deed, "forge") == 0) {
    weft_barrier();
    forge_ledger();
    await(0, 0);
  }
  if (strcmp(deed, "crash") == 0) node == last ? crash() : await(last, 1);
  if (strcmp(deed, "abort") == 0) abort(); /* abort */
  if (strcmp(deed, "recurse") == 0) steps = recurse(0);
  if (strcmp(deed, "spin") == 0) node == last ? spin() : await(WEFT_ANY, WEFT_ANY);
  return 0;
}
