/* Bounces messages of growing length between nodes 0 and 1, and prints the time one way.
 *
 * usage: ping-pong [LONGEST_BYTES [ROUNDS]] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

static double one_way_seconds(char* buffer, size_t bytes, int rounds) {
  const int me = weft_node();
  double start = 0;
  for (int round = -1; round < rounds; round++) { /* The first round brings the two into step. */
    if (round == 0) start = weft_seconds();
    if (me == 0) weft_send(1, 0, buffer, bytes);
    weft_recv(1 - me, 0, buffer, bytes, NULL);
    if (me == 1) weft_send(0, 0, buffer, bytes);
  }
  return (weft_seconds() - start) / rounds / 2;
}

int main(int argc, char** argv) {
  const size_t longest = argc > 1 ? strtoul(argv[1], NULL, 10) : 1 << 18;
  const int rounds = argc > 2 ? atoi(argv[2]) : 10;
  if (weft_nodes() < 2 || rounds < 1) {
    fprintf(stderr, "ping-pong needs two nodes and at least one round\n");
    return 2;
  }
  if (weft_node() > 1) return 0;
  char* buffer = malloc(longest);
  if (buffer == NULL) return 2;
  memset(buffer, weft_node() == 0 ? 'x' : 0, longest);

  if (weft_node() == 0) printf("%10s %12s %10s\n", "bytes", "microseconds", "MB/s");
  int intact = 1;
  for (size_t bytes = 8; bytes <= longest; bytes *= 8) {
    const double seconds = one_way_seconds(buffer, bytes, rounds);
    intact &= buffer[0] == 'x' && buffer[bytes - 1] == 'x';
    if (weft_node() == 0)
      printf("%10zu %12.2f %10.2f\n", bytes, seconds * 1e6, (double)bytes / seconds / 1e6);
  }
  free(buffer);
  return intact ? 0 : 1;
}
