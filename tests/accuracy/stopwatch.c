/* The middle one of three nodes in a row computes while its kernel forwards the others' messages.
 * It prints the cycles that its loop took, which include the forwarding. */
#include <stdio.h>
#include <weft/weft.h>

int main(void) {
  static char data[4096];
  if (weft_node() == 1) {
    const uint64_t start = weft_cycles();
    for (volatile int turn = 0; turn < 50000; turn++) {
    }
    printf("%lu\n", weft_cycles() - start);
    return 0;
  }
  for (int round = 0; round < 10; round++) {
    if (weft_node() == 0) weft_send(2, 0, data, sizeof data);
    if (weft_node() == 2) weft_recv(0, 0, data, sizeof data, NULL);
  }
  return 0;
}
