/* Work and messages of known sizes, for the views to show. It prints its arguments. */
#include <stdio.h>
#include <weft/weft.h>

enum { rounds = 100000, long_bytes = 100000 };

static char data[long_bytes];

__attribute__((noipa)) static void three_parts(void) {
  for (volatile int round = 0; round < 3 * rounds; ++round) {
  }
}

/* The name is one that only an assembler would allow. */
static void one_part(void) __asm__("\"<img src=x onerror=alert(1)>\"");

__attribute__((noipa)) static void one_part(void) {
  for (volatile int round = 0; round < rounds; ++round) {
  }
}

int main(int argc, char** argv) {
  three_parts();
  one_part();
  if (weft_node() == 1) weft_send(2, 0, data, long_bytes);
  if (weft_node() == 2) weft_recv(1, 0, data, long_bytes, NULL);
  if (weft_node() != 0) return 0;
  for (int index = 1; index < argc; ++index) puts(argv[index]);
  return 0;
}
