/* Scenes that show when sends and receives finish. */
#include <string.h>
#include <weft/weft.h>

#include "check.h"

enum { LONG_WHILE = 2000000 };
static char buffer[1 << 18];

static void compute_until(uint64_t cycle) {
  while (weft_cycles() < cycle) {
  }
}

/* Does a send return before its receive is posted? */
static void late_receive(size_t bytes) {
  if (weft_node() == 0) {
    weft_send(1, 0, buffer, bytes);
    puts(weft_cycles() < LONG_WHILE ? "carried on" : "waited");
  } else {
    compute_until(LONG_WHILE);
    weft_recv(0, 0, buffer, bytes, NULL);
  }
}

/* Does a long message move while neither side calls the library? */
static void unattended(void) {
  weft_request request;
  buffer[sizeof buffer - 1] = (char)(weft_node() == 0);
  if (weft_node() == 0) weft_start_send(&request, 1, 0, buffer, sizeof buffer);
  if (weft_node() == 1) weft_start_recv(&request, 0, 0, buffer, sizeof buffer);
  compute_until(LONG_WHILE);
  if (weft_node() == 1)
    puts(((volatile char*)buffer)[sizeof buffer - 1] == 1 ? "moved" : "stood still");
  weft_wait(&request, NULL);
}

/* All send node 0 many times more than it can hold, while it is busy. */
static void flood(int count) {
  if (weft_node() != 0) {
    for (int index = 0; index < count; index++) {
      memcpy(buffer, &index, sizeof index);
      weft_send(0, 0, buffer, 300);
    }
    CHECK(weft_cycles() > LONG_WHILE);
    return;
  }
  weft_request bell;
  weft_start_recv(&bell, 0, 1, NULL, 0);
  while (weft_cycles() < LONG_WHILE) CHECK(!weft_test(&bell));
  for (int from = weft_nodes() - 1; from > 0; from--) {
    for (int index = 0; index < count; index++) {
      CHECK(weft_recv(from, 0, buffer, sizeof buffer, NULL) == 300 &&
            memcmp(buffer, &index, sizeof index) == 0);
    }
  }
  puts("nothing lost");
}

/* Nobody leaves a barrier before the last has entered it. */
static void barrier(void) {
  if (weft_node() == weft_nodes() / 2) compute_until(LONG_WHILE / 10);
  weft_barrier();
  CHECK(weft_cycles() > LONG_WHILE / 10);
}

/* Node 1 has gone, and what is sent to it must not clog the way to node 2. */
static void to_the_departed(void) {
  if (weft_node() == 0) {
    compute_until(LONG_WHILE / 100);
    for (int index = 0; index < 300; index++) weft_send(1, 0, buffer, 200);
    weft_send(2, 0, buffer, 8);
  }
  if (weft_node() == 2) weft_recv(0, 0, buffer, 8, NULL);
}

int main(int argc, char** argv) {
  const int number = argc > 2 ? atoi(argv[2]) : 0;
  if (strcmp(argv[1], "late-receive") == 0)
    late_receive((size_t)number);
  else if (strcmp(argv[1], "unattended") == 0)
    unattended();
  else if (strcmp(argv[1], "flood") == 0)
    flood(number);
  else if (strcmp(argv[1], "barrier") == 0)
    barrier();
  else if (strcmp(argv[1], "departed") == 0)
    to_the_departed();
  else
    return 2;
  return 0;
}
