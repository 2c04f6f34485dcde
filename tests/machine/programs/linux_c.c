/* An ordinary Linux program. It prints the same under weft as under qemu-riscv64. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

static void files(void) {
  CHECK(mkdir("d", 0777) == 0 && chdir("d") == 0);
  FILE* file = fopen("a.txt", "w+");
  for (int line = 0; line < 2000; line++) fprintf(file, "line %d\n", line);
  char text[64] = "";
  CHECK(fseek(file, -10, SEEK_END) == 0 && fgets(text, sizeof text, file) != NULL);
  printf("%ld %s", ftell(file), text);
  fclose(file);

  const int appender = open("a.txt", O_WRONLY | O_APPEND), reader = open("a.txt", O_RDONLY);
  const struct iovec parts[] = {{"ab", 2}, {"cde", 3}};
  struct stat status;
  CHECK(writev(dup(appender), parts, 2) == 5 && fstat(reader, &status) == 0 &&
        S_ISREG(status.st_mode));
  const char* mapped = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, reader, 0);
  printf("%ld %.5s %zd\n", status.st_size, mapped + status.st_size - 5,
         pread(reader, text, 64, status.st_size - 3));
  CHECK(write(reader, "x", 1) == -1 && errno == EBADF);
  CHECK(open("a.txt", O_CREAT | O_EXCL | O_WRONLY, 0666) == -1 && errno == EEXIST);
  CHECK(fopen("missing", "r") == NULL && errno == ENOENT);

  CHECK(rename("a.txt", "b.txt") == 0 && chdir("..") == 0);
  struct dirent** entries = NULL;
  const int count = scandir("d", &entries, NULL, alphasort);
  for (int index = 0; index < count; index++) puts(entries[index]->d_name);
  char* absolute = realpath("d/../d/b.txt", NULL);
  CHECK(absolute != NULL && unlink(absolute) == 0 && rmdir("d") == 0);
}

static void memory(void) {
  enum { BLOCKS = 40 };
  unsigned char* blocks[BLOCKS] = {0};
  size_t sizes[BLOCKS] = {0};
  for (unsigned round = 0, random = 1; round < 400; round++) {
    random = random * 1103515245 + 12345;
    const unsigned index = (random >> 8) % BLOCKS;
    if (blocks[index] != NULL) {
      for (size_t at = 0; at < sizes[index]; at += 512) CHECK(blocks[index][at] == index);
      CHECK(munmap(blocks[index], sizes[index]) == 0);
    }
    sizes[index] = 1 + (random >> 12) % 50000;
    blocks[index] =
        mmap(NULL, sizes[index], PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t at = 0; at < sizes[index]; at += 512) CHECK(blocks[index][at] == 0);
    memset(blocks[index], (int)index, sizes[index]);
  }
  char* grown = memset(malloc(300000), 7, 300000);
  char* moved = realloc(grown, 3000000);
  CHECK(moved != NULL && moved[299999] == 7);
  free(moved);
  static volatile size_t far_too_much = (size_t)1 << 50;
  CHECK(malloc(far_too_much) == NULL);
}

static sigjmp_buf escape;
static void on_signal(int signal) {
  if (signal == SIGUSR2) siglongjmp(escape, 1);
  CHECK(write(1, "signal\n", 7) == 7);
}

static void clocks_and_signals(void) {
  struct timespec before, after;
  clock_gettime(CLOCK_MONOTONIC, &before);
  usleep(2000);
  clock_gettime(CLOCK_MONOTONIC, &after);
  CHECK((after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= 2000000);
  CHECK(time(NULL) > 900000000 && clock() > 0);

  fflush(stdout);
  signal(SIGUSR1, on_signal);
  signal(SIGUSR2, on_signal);
  raise(SIGUSR1);
  if (sigsetjmp(escape, 1) == 0) CHECK(raise(SIGUSR2) == 99);
}

int main(int argc, char** argv) {
  for (int index = 1; index < argc; index++) printf("[%s]", argv[index]);
  double sum = 0;
  for (double value = 0; scanf("%lf", &value) == 1;) sum += sqrt(value) * exp(-value / 9);
  printf("%.17g\n", sum);
  files();
  memory();
  clocks_and_signals();
  return 3;
}
