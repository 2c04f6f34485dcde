/* usage: linux_nodes SCENE [ARGUMENT]   Linux calls among MPI ranks, and ways for a run to fail. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

static int rank, ranks, file;
static const char* argument;

static void meet(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void append(void) {
  static char middle[1500000];
  char head[16];
  memset(middle, 'a' + rank, sizeof middle);
  const struct iovec parts[] = {
      {head, (size_t)sprintf(head, "%c", 'a' + rank)}, {middle, sizeof middle}, {"\n", 1}};
  fcntl(file, F_SETFL, O_APPEND);
  meet();
  CHECK(writev(file, parts, 3) == sizeof middle + 2);
}

static void count_under_lock(void) {
  const int by_flock = strcmp(argument, "flock") == 0;
  for (int round = 0; round < 5; round++) {
    char text[16] = "0";
    CHECK((by_flock ? flock(file, LOCK_EX) : lockf(file, F_LOCK, 0)) == 0);
    CHECK(pread(file, text, sizeof text - 1, 0) >= 0);
    usleep(100);
    CHECK(pwrite(file, text, (size_t)sprintf(text, "%d", atoi(text) + 1), 0) > 0);
    if (round < 4) CHECK((by_flock ? flock(file, LOCK_UN) : lockf(file, F_ULOCK, 0)) == 0);
  }
  _exit(0); /* That releases the lock. */
}

static int lock_byte(int byte) {
  return fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = byte, .l_len = 1});
}

static void lock_in_a_circle(void) {
  CHECK(lock_byte(rank) == 0);
  meet();
  if (lock_byte((rank + 1) % ranks) != 0) puts(strerrorname_np(errno));
  close(file);
}

static void lock_for_ever(void) {
  CHECK(flock(file, LOCK_EX) == 0);
  meet();
}

static void share_a_page(void) {
  CHECK(ftruncate(file, ranks) == 0);
  char* page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  CHECK(page != MAP_FAILED && mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0) == MAP_FAILED);
  page[rank] = (char)('a' + rank);
  CHECK(msync(page, 4096, MS_SYNC) == 0);
  meet();
  for (int other = 0; other < ranks; other++) CHECK(page[other] == 'a' + other);
}

static void store_past_the_end(void) {
  *(char*)mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) = 1;
}

static void store_to_protected_page(void) {
  *(char*)mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void compare_times(void) {
  struct stat old, new;
  CHECK(write(file, "x", 1) == 1 && stat(argument, &old) == 0 && fstat(file, &new) == 0);
  printf("%d %ld.%09ld\n", new.st_mtime > old.st_mtime, new.st_mtime, new.st_mtim.tv_nsec);
}

static volatile int rings;
static void ring(int signal) { rings += signal == SIGALRM; }

static void ring_in_mpi(void) {
  static int sent[3000], got[3000];
  signal(SIGALRM, ring);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 173}, {0, 173}}, NULL);
  for (int round = 0; round < 20; round++) {
    for (int index = 0; index < 3000; index++) sent[index] = round + index;
    MPI_Allreduce(sent, got, 3000, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int index = 0; index < 3000; index++) CHECK(got[index] == ranks * (round + index));
  }
  rings = 0;
  while (rank == 0 && rings < 50) {
  }
  meet();
  CHECK(rings >= 40);
}

static void give_up(void) {
  static char unwanted[500];
  MPI_Request request;
  int done = 0;
  if (rank == ranks - 1) {
    MPI_Send(unwanted, sizeof unwanted, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
    exit(3);
  }
  if (rank == 0) puts("usage");
  MPI_Irecv(NULL, 0, MPI_INT, ranks - 1, 0, MPI_COMM_WORLD, &request);
  while (!done) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void fail_after_finalize(void) {
  MPI_Finalize();
  if (rank != 0) exit(3);
  sleep(1);
  puts("results");
  exit(0);
}

static void fail_to_fork(void) { exit(fork() < 0); }
static void fail_to_open(void) { exit(fopen(argument, "r") == NULL); }

static void fail_after_doing_without(void) {
  CHECK(fopen(argument, "r") == NULL && fopen("shared", "r") != NULL);
  const time_t now = time(NULL);
  exit(localtime(&now) != NULL);
}

static void resolve(void) {
  const char* path = realpath(argument, NULL);
  CHECK(path != NULL && fopen(path, "r") != NULL);
}

/* `argument` is a file outside, which none of these may reach. */
static void reach_outside(void) {
  struct stat status;
  char text[64];
#define REFUSED(call) CHECK((call) == -1 && errno == EACCES)
  REFUSED(lstat(argument, &status));
  REFUSED(readlink(argument, text, sizeof text));
  REFUSED(access(argument, F_OK));
  REFUSED(truncate(argument, 0));
  REFUSED(chmod(argument, 0777));
  REFUSED(chown(argument, getuid(), getgid()));
  REFUSED(utimes(argument, NULL));
  REFUSED(link(argument, "hard"));
  REFUSED(linkat(AT_FDCWD, argument, AT_FDCWD, "hard", AT_SYMLINK_FOLLOW));
  REFUSED(link("shared", "../hard"));
  REFUSED(symlink(argument, "soft"));
  REFUSED(symlink("shared", "../soft"));
  REFUSED(renameat2(AT_FDCWD, "shared", AT_FDCWD, argument, RENAME_EXCHANGE));
  REFUSED(open("..", O_PATH));
  REFUSED(open("..", O_TMPFILE | O_RDWR, 0600));
  REFUSED(chmod("..", 0777));
  REFUSED(chdir(".."));
  // A link that leads inside where it is made leads outside once it has moved up.
  CHECK(mkdir("deep", 0777) == 0 && symlink(argument, "deep/soft") == 0);
  CHECK(rename("deep/soft", "soft") == 0);
  REFUSED(open("soft", O_RDONLY));
  REFUSED(chmod("soft", 0777));
  REFUSED(truncate("soft", 0));
  CHECK(chmod("shared", 04755) == -1 && errno == EPERM);
}

int main(int argc, char** argv) {
#define SCENE(name) \
  { #name, name }
  static const struct {
    const char* name;
    void (*run)(void);
  } scenes[] = {SCENE(append),
                SCENE(count_under_lock),
                SCENE(lock_in_a_circle),
                SCENE(lock_for_ever),
                SCENE(share_a_page),
                SCENE(store_past_the_end),
                SCENE(store_to_protected_page),
                SCENE(compare_times),
                SCENE(ring_in_mpi),
                SCENE(give_up),
                SCENE(fail_after_finalize),
                SCENE(fail_to_fork),
                SCENE(fail_to_open),
                SCENE(fail_after_doing_without),
                SCENE(resolve),
                SCENE(reach_outside)};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  argument = argc > 2 ? argv[2] : "";
  file = open("shared", O_RDWR | O_CREAT, 0666);
  size_t index = 0;
  while (strcmp(scenes[index].name, argv[1]) != 0) CHECK(++index < sizeof scenes / sizeof *scenes);
  scenes[index].run();
  return MPI_Finalize();
}
