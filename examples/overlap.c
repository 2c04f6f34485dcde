/* How much of the CPU does a long transfer leave to the program? Node 0 sends to node 1, and both
 * compute until the message is through, testing for that between pieces of work.
 *
 * usage: overlap [BYTES] */
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

/* Returns the cycles that it took. */
static uint64_t piece_of_work(void) {
  const uint64_t start = weft_cycles();
  for (volatile int step = 0; step < 100; step++) {
  }
  return weft_cycles() - start;
}

int main(int argc, char** argv) {
  const size_t bytes = argc > 1 ? strtoul(argv[1], NULL, 10) : 1 << 20;
  const int me = weft_node();
  if (weft_nodes() < 2 || bytes == 0) {
    fprintf(stderr, "overlap needs two nodes and at least one byte\n");
    return 2;
  }
  if (me > 1) return 0;
  char* message = calloc(bytes, 1);
  if (message == NULL) return 2;
  message[bytes - 1] = (char)(me == 0);

  const uint64_t piece = piece_of_work(), start = weft_cycles();
  weft_request request;
  if (me == 0) weft_start_send(&request, 1, 0, message, bytes);
  if (me == 1) weft_start_recv(&request, 0, 0, message, bytes);
  uint64_t pieces = 0;
  do {
    piece_of_work();
    pieces++;
  } while (!weft_test(&request));
  const uint64_t cycles = weft_cycles() - start;

  printf("%s: %.1f%% of %lu cycles went to the program\n", me == 0 ? "sender" : "receiver",
         100.0 * (double)(pieces * piece) / (double)cycles, cycles);
  const int intact = message[bytes - 1] == 1;
  free(message);
  return intact ? 0 : 1;
}
