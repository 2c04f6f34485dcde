/* endless HOW: makes the file "started", and then goes on until something stops it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGE = 4096, FILLED_BYTES = 768 << 20 };

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  fclose(fopen("started", "w"));
  if (strcmp(argv[1], "read") == 0) {
    getchar();
    return fclose(fopen("saw-the-end", "w"));
  }
  if (strcmp(argv[1], "fill") == 0) {
    sleep(100); /* After which weft looks at the host only once in a long while. */
    volatile char* memory = malloc(FILLED_BYTES);
    for (long at = 0; at < FILLED_BYTES; at += PAGE) memory[at] = 1;
    return 0;
  }
  for (FILE* out = strcmp(argv[1], "complain") == 0 ? stderr : stdout;;) {
    if (strcmp(argv[1], "spin") != 0) fprintf(out, "%4000d\n", 1);
  }
}
