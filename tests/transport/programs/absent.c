/* absent HOW: node 0 sends node 1 a flood while that does something else, and gets one answer. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <weft/weft.h>

enum { MESSAGES = 300 };

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  int sum = 0;
  if (weft_node() == 0) {
    for (int value = 0; value < MESSAGES; ++value) weft_send(1, 0, &value, sizeof value);
    weft_recv(1, 0, &sum, sizeof sum, NULL);
    printf("%d\n", sum);
  } else if (weft_node() == 1) {
    if (strcmp(argv[1], "sleep") == 0) sleep(30);
    for (volatile long step = 0; strcmp(argv[1], "compute") == 0 && step < 3000000; ++step) {
    }
    for (int message = 0, value = 0; message < MESSAGES; ++message, sum += value)
      weft_recv(0, 0, &value, sizeof value, NULL);
    weft_send(0, 0, &sum, sizeof sum);
  }
  return 0;
}
