/* The last node does something wrong. */
#include <string.h>
#include <weft/hardware.h>
#include <weft/weft.h>

#include "check.h"

static volatile uintptr_t address;

static int recurse(volatile int depth) { return depth < 0 ? 0 : recurse(depth + 1) + depth; }

static void overrun_fifo(void) {
  while (address == 0) weft_write(WEFT_FIFO_SEND_REQUEST, 0);
}

int main(int argc, char** argv) {
  CHECK(argc >= 2);
  const char* deed = argv[1];
  address = argc > 2 ? strtoul(argv[2], NULL, 0) : 0;
  if (strcmp(deed, "deadlock") == 0) weft_recv((weft_node() + 1) % weft_nodes(), 7, NULL, 0, NULL);
  if (weft_node() != weft_nodes() - 1) {
    if (strcmp(deed, "exit") != 0) weft_recv(WEFT_ANY, 0, NULL, 0, NULL);
    return 0;
  }
  puts("before");
  if (strcmp(deed, "load") == 0) return (int)*(volatile uint64_t*)address;
  if (strcmp(deed, "store") == 0) *(volatile uint64_t*)address = 1;
  if (strcmp(deed, "jump") == 0) ((void (*)(void))address)();
  if (strcmp(deed, "illegal") == 0) __asm__ volatile("csrr t0, mstatus" ::: "t0");
  if (strcmp(deed, "abort") == 0) abort();
  if (strcmp(deed, "recurse") == 0) return recurse(0);
  if (strcmp(deed, "send") == 0) weft_send((int)address, 0, NULL, 0);
  if (strcmp(deed, "overrun") == 0) overrun_fifo();
  while (strcmp(deed, "spin") == 0 && address == 0) {
  }
  return (int)address;
}
