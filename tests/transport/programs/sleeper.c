/* sleeper SECONDS BYTES: the last node sleeps, while node 0 sends it many messages. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weft/weft.h>

enum { MESSAGES = 200 };

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int last = weft_nodes() - 1;
  const size_t bytes = strtoul(argv[2], NULL, 10);
  char* data = calloc(bytes, 1);
  if (weft_node() == last) {
    const double start = weft_seconds();
    sleep((unsigned)atoi(argv[1]));
    printf("slept %.2f\n", weft_seconds() - start);
  }
  for (int message = 0; message < MESSAGES; ++message) {
    if (weft_node() == 0) weft_send(last, 0, data, bytes);
    if (weft_node() == last) weft_recv(0, 0, data, bytes, NULL);
  }
  return 0;
}
