/* A ring of nodes that also reads its input and appends to a file, for a debugger to visit. */
#include <stdio.h>
#include <string.h>
#include <weft/weft.h>

volatile int counter, forever;
volatile long token;
char parcel[1 << 16];

__attribute__((noipa)) void bump(int by) { counter += by; }
__attribute__((noipa)) double half(double value) { return value / 2; }
__attribute__((noipa)) void wind_up(void) { printf("node %d: %d\n", weft_node(), counter); }

int main(int argc, char** argv) {
  const int node = weft_node(), nodes = weft_nodes();
  forever = argc > 1 && strcmp(argv[1], "forever") == 0;
  for (int round = 1; round <= 3; ++round) bump(round);
  if (node == 0) {
    long read = 0;
    if (scanf("%ld", &read) == 1) token = read;
    FILE* diary = fopen("diary", "a");
    fprintf(diary, "read %ld\n", token);
    fclose(diary);
    printf("token %ld, half %g\n", token, half((double)token));
    parcel[1000] = 77;
    weft_send(1, 0, parcel, sizeof parcel);
  }
  if (node == 1) weft_recv(0, 0, parcel, sizeof parcel, NULL);
  weft_barrier();
  while (forever != 0 && node == nodes - 1) ++token;
  wind_up();
  return 0;
}
