/* usage: touch read|write|remove PATH   Exits with the errno. Or: touch facts */
#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

/* All that the host could leak in by. */
static void print_facts(const char* name) {
  extern char** environ;
  for (char** entry = environ; *entry != NULL; entry++) puts(*entry);
  struct stat status;
  unsigned long random = 0;
  CHECK(stat("data", &status) == 0 && getrandom(&random, sizeof random, 0) == sizeof random);
  printf("%s %s %d %lu %ld %o %ld %lu\n", name, getcwd(NULL, 0), isatty(1), status.st_ino,
         status.st_mtime, status.st_mode, time(NULL), random);
  static char input[3000];
  printf("%zd\n", read(0, input, sizeof input));
}

int main(int argc, char** argv) {
  if (argc == 2) {
    print_facts(argv[0]);
    return 0;
  }
  if (strcmp(argv[1], "remove") == 0) return remove(argv[2]) == 0 ? 0 : errno;
  return fopen(argv[2], strcmp(argv[1], "read") == 0 ? "r" : "w") != NULL ? 0 : errno;
}
