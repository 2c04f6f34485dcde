/* Node 0 sleeps while all the others wait for it: by polling, or asleep.
 *
 * usage: poll poll|wait MICROSECONDS */
#include <stdlib.h>
#include <unistd.h>
#include <weft/weft.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  if (weft_node() == 0) {
    usleep((useconds_t)atol(argv[2]));
    for (int node = 1; node < weft_nodes(); node++) weft_send(node, 0, NULL, 0);
    return 0;
  }
  weft_request request;
  weft_start_recv(&request, 0, 0, NULL, 0);
  while (argv[1][0] == 'p' && !weft_test(&request)) {
  }
  weft_wait(&request, NULL);
  return 0;
}
