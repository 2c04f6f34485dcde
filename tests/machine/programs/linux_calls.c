/* usage: linux_calls GROUP
 * Makes a group of Linux calls in an empty directory, and prints what each gives. The output is the
 * same under weft as under qemu-riscv64, whoever runs it. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "check.h"

enum { PAGE = 4096, READ_WRITE = PROT_READ | PROT_WRITE, MILLISECOND = 1000000 };

static void show(const char* call, long result) {
  printf("%s = %ld %s\n", call, result, result == -1 ? strerrorname_np(errno) : "");
}
#define TRY(call) show(#call, (long)(call))
#define OPEN(...) show("open(" #__VA_ARGS__ ")", open(__VA_ARGS__) < 0 ? -1 : 0)
#define MAP(...) show("mmap(" #__VA_ARGS__ ")", mmap(__VA_ARGS__) == MAP_FAILED ? -1 : 0)

static int make(const char* name, const char* text) {
  const int file = open(name, O_RDWR | O_CREAT | O_TRUNC, 0666);
  CHECK(pwrite(file, text, strlen(text), 0) >= 0);
  return file;
}

static void look(const char* name) {
  struct stat status;
  if (lstat(name, &status) != 0) {
    show(name, -1);
    return;
  }
  printf("%s: mode %o", name, status.st_mode);
  if (!S_ISDIR(status.st_mode)) printf(", %u links, %ld bytes ", status.st_nlink, status.st_size);
  FILE* file = S_ISREG(status.st_mode) ? fopen(name, "r") : NULL;
  for (int count = 0, byte = 0; file != NULL && count < 40 && (byte = getc(file)) != EOF; count++)
    putchar(byte == 0 ? '_' : byte);
  if (file != NULL) fclose(file);
  putchar('\n');
}

static int remove_one(const char* path, const struct stat* status, int type, struct FTW* place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

static void links(void) {
  char text[64] = "";
  CHECK(mkdir("out", 0777) == 0 && mkdir("data", 0777) == 0);
  make("data/keep", "kept");
  TRY(symlink("../data", "out/input"));
  TRY(symlink("../data", "out/input"));
  TRY(readlink("out/input", text, 4));
  puts(text);
  TRY(readlink("data", text, 4));
  look("out/input"), look("out/input/"), look("out/input/keep"), look("out/input/../out");
  OPEN("out/input", O_RDONLY | O_NOFOLLOW);
  OPEN("out/input", O_PATH | O_NOFOLLOW);
  TRY(rmdir("out/input")), TRY(rmdir("out/input/")), TRY(unlink("out/input/"));
  TRY(strcmp(strrchr(realpath("out/input", NULL), '/'), "/data"));
  TRY(nftw("out", remove_one, 8, FTW_DEPTH | FTW_PHYS));
  look("out"), look("data/keep");

  TRY(symlink("missing", "dangling")), TRY(symlink("loop", "loop")), TRY(symlink("", "empty"));
  OPEN("dangling", O_WRONLY | O_CREAT | O_EXCL, 0666);
  TRY(mkdir("dangling", 0777)), TRY(access("dangling", F_OK));
  TRY(faccessat(AT_FDCWD, "dangling", F_OK, AT_SYMLINK_NOFOLLOW));
  OPEN("dangling", O_WRONLY | O_CREAT, 0666);
  OPEN("loop", O_RDONLY);
  look("missing");
  TRY(link("data/keep", "second")), TRY(link("data/keep", "second")), TRY(link("data", "third"));
  TRY(link("dangling", "plain"));
  TRY(linkat(AT_FDCWD, "dangling", AT_FDCWD, "followed", AT_SYMLINK_FOLLOW));
  TRY(unlink("data/keep"));
  look("second"), look("plain"), look("followed");
  TRY(symlink(realpath("second", NULL), "absolute"));
  TRY(strcmp(realpath("absolute", NULL), realpath("second", NULL)));

  struct dirent** entries = NULL;
  const int count = scandir(".", &entries, NULL, alphasort);
  for (int index = 2; index < count; index++) {
    struct stat status;
    CHECK(lstat(entries[index]->d_name, &status) == 0);
    printf("%s %d %d\n", entries[index]->d_name, entries[index]->d_type == DT_LNK,
           entries[index]->d_ino == status.st_ino);
  }
}

static void names(void) {
  make("a", "A"), make("b", "B");
  TRY(renameat2(AT_FDCWD, "a", AT_FDCWD, "b", RENAME_NOREPLACE));
  TRY(renameat2(AT_FDCWD, "a", AT_FDCWD, "b", RENAME_EXCHANGE));
  TRY(renameat2(AT_FDCWD, "a", AT_FDCWD, "c", RENAME_EXCHANGE));
  TRY(renameat2(AT_FDCWD, "a", AT_FDCWD, "b", 64));
  TRY(rename("a", "a")), TRY(rename("a/", "c")), TRY(rename("a", "c/")), TRY(unlink("a/"));
  look("a"), look("b"), look("a/"), look("a/."), look("");
  OPEN("a/", O_RDONLY), OPEN("new/", O_WRONLY | O_CREAT, 0666), OPEN("a", O_DIRECTORY);
  TRY(unlinkat(AT_FDCWD, "a", 1));
  TRY(mkdir("d/", 0777)), TRY(mkdir("d//e//", 0777)), TRY(mkdir("d/.", 0777));
  TRY(mkdir("x/y/", 0777)), TRY(mkdir("a/", 0777));
  TRY(rmdir("d/e/.")), TRY(rmdir("d/e/..")), TRY(rmdir("d")), TRY(unlink("d"));
  OPEN("d", O_WRONLY);

  // A descriptor and the working directory follow a directory that moves.
  const int top = open(".", O_RDONLY), inner = open("d/e", O_RDONLY);
  TRY(chdir("d")), TRY(renameat(top, "d/", top, "moved/")), TRY(mkdirat(inner, "f", 0777));
  look("e/f");
  TRY(strcmp(strrchr(getcwd(NULL, 0), '/'), "/moved"));
  TRY(chdir("e/f")), TRY(unlinkat(inner, "f", AT_REMOVEDIR)), TRY(mkdirat(inner, "f", 0777));
  OPEN("file", O_WRONLY | O_CREAT, 0666);
  TRY(fchdir(top)), TRY(chdir("a")), TRY(rmdir("moved/e/f/"));
}

static unsigned draw(unsigned bound) {
  static unsigned state = 1;
  state = state * 1103515245 + 12345;
  return (state >> 16) % bound;
}

static void draw_path(char* path) {
  static const char* const endings[] = {"",   "",   "",   "",    "",       "/",
                                        "/.", "/a", "/b", "/b/", "/a/../b"};
  sprintf(path, "%c%s", 'a' + draw(3), endings[draw(sizeof endings / sizeof *endings)]);
}

static void random_names(void) {
  static const int open_flags[] = {O_RDONLY,           O_NOFOLLOW,
                                   O_DIRECTORY,        O_PATH | O_NOFOLLOW,
                                   O_WRONLY | O_CREAT, O_WRONLY | O_CREAT | O_EXCL};
  for (int round = 0; round < 6000; round++) {
    char a[16], b[16];
    draw_path(a), draw_path(b);
    const unsigned choice = draw(12), how = draw(6);
    printf("%s %s %u: ", a, b, how);
    if (choice == 0) TRY(mkdir(a, 0777));
    if (choice == 1) TRY(rmdir(a));
    if (choice == 2) TRY(unlink(a));
    if (choice == 3) TRY(symlink(a, b));
    if (choice == 4) TRY(linkat(AT_FDCWD, a, AT_FDCWD, b, how % 2 * AT_SYMLINK_FOLLOW));
    if (choice == 5) TRY(renameat2(AT_FDCWD, a, AT_FDCWD, b, how % 3));
    if (choice == 6) TRY(readlink(a, b, sizeof b));
    if (choice == 7) TRY(truncate(a, how));
    if (choice == 8) TRY(chmod(a, 0700 + how));
    if (choice == 9) look(a);
    if (choice >= 10) {
      const int file = open(a, open_flags[how], 0666);
      TRY(file < 0 ? -1 : close(file));
    }
  }
}

static long modified(const char* name) {
  struct stat status;
  CHECK(stat(name, &status) == 0);
  return status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / MILLISECOND;
}

static void attributes(void) {
  OPEN("private", O_WRONLY | O_CREAT, 0600), TRY(mkdir("folder", 0710));
  TRY(umask(077));
  const int masked = make("masked", "");
  TRY(umask(0));
  make("open", "");
  look("private"), look("folder"), look("masked"), look("open");
  TRY(chmod("private", 0751)), TRY(fchmod(masked, 0640)), TRY(chmod("missing", 0600));
  look("private"), look("masked");
  TRY(access("private", X_OK)), TRY(access("masked", X_OK)), TRY(access("masked", 8));
  TRY(chown("open", getuid(), getgid())), TRY(fchown(masked, (uid_t)-1, (gid_t)-1));

  usleep(30000);
  TRY(write(masked, "x", 1));
  TRY(modified("masked") > modified("open"));
  TRY(labs(modified("masked") / 1000 - time(NULL)) < 5);
  make("folder/new", "");
  TRY(modified("folder") > modified("open"));
  TRY(utimes("open", (struct timeval[]){{5, 0}, {1234, 567000}}));
  TRY(rename("open", "renamed")), TRY(modified("renamed"));
  TRY(futimens(masked, (struct timespec[]){{0, UTIME_OMIT}, {77, 0}})), TRY(modified("masked"));
  TRY(utimes("renamed", NULL)), TRY(modified("renamed") > modified("private"));

  struct statvfs disk;
  TRY(statvfs("folder", &disk)), TRY(disk.f_bavail * disk.f_frsize > 1000000);
  TRY(fstatvfs(masked, &disk)), TRY(statvfs("missing", &disk));
  TRY(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
  struct rlimit limit;
  TRY(getrlimit(RLIMIT_CORE, &limit)), TRY(limit.rlim_cur);
}

static void data(void) {
  char head[4] = "", tail[4] = "";
  const int file = make("a", "0123456789"), appender = open("a", O_WRONLY | O_APPEND);
  const struct iovec out[] = {{"ab", 2}, {NULL, 0}, {"cde", 3}}, in[] = {{head, 3}, {tail, 3}};
  TRY(writev(appender, out, 3)), TRY(pwrite(appender, "P", 1, 0)), TRY(pwritev(file, out, 3, 1));
  TRY(preadv(file, in, 2, 12)), TRY(lseek(file, 0, SEEK_CUR)), TRY(lseek(appender, 0, SEEK_CUR));
  printf("%s %s\n", head, tail);
  TRY(read(appender, head, 1)), TRY(writev(99, out, 1)), TRY(pread(file, head, 1, -1));
  look("a");
  TRY(truncate("a", 4)), TRY(ftruncate(file, 6)), TRY(truncate("a", -1)), TRY(truncate(".", 0));
  TRY(ftruncate(open("a", O_RDONLY), 0)), TRY(posix_fallocate(file, 4, 5));
  TRY(lseek(file, 2, SEEK_DATA)), TRY(lseek(file, 2, SEEK_HOLE)), TRY(lseek(file, 9, SEEK_DATA));
  TRY(fsync(file)), TRY(fsync(open(".", O_RDONLY))), TRY(fsync(99));
  look("a");

  const int copy = make("copy", "");
  off_t from = 1, to = 5;
  TRY(sendfile(copy, file, &from, 2)), TRY(sendfile(copy, file, NULL, 1));
  TRY(copy_file_range(file, &from, copy, &to, 100, 0));
  TRY(from), TRY(to), TRY(lseek(file, 0, SEEK_CUR)), TRY(lseek(copy, 0, SEEK_CUR));
  TRY(sendfile(copy, appender, NULL, 1));
  look("copy");
  TRY(ftruncate(file, 2500000)), TRY(pwrite(file, "end", 3, 2500000));
  TRY(sendfile(copy, file, NULL, 1 << 30)), TRY(pread(copy, tail, 3, 2500000));
  puts(tail);

  TRY(fcntl(file, F_SETFD, FD_CLOEXEC)), TRY(fcntl(file, F_GETFD)), TRY(fcntl(dup(file), F_GETFD));
  TRY(fcntl(file, F_SETFL, O_NONBLOCK)), TRY(fcntl(file, F_GETFL) & (O_NONBLOCK | O_ACCMODE));
  TRY(dup3(file, file, 0)), TRY(dup2(file, 50)), TRY(dup2(file, -1)), TRY(isatty(99) + errno);
  FILE* scratch = tmpfile();
  TRY(fputs("scratch", scratch) >= 0), rewind(scratch), TRY(getc(scratch));
  TRY(write(memfd_create("memory", 0), "abc", 3));

  TRY(read(open("/dev/zero", O_RDONLY), head, 2)), TRY(head[1]);
  TRY(write(open("/dev/full", O_WRONLY), "x", 1)), TRY(write(open("/dev/null", O_RDONLY), "x", 1));
  TRY(access("/dev/null", W_OK)), TRY(strcmp(realpath("/dev/null", NULL), "/dev/null"));
  look("/dev/null"), look("/dev/null/");
}

static void locks(void) {
  const int first = make("a", "0123456789"), second = open("a", O_RDWR);
  TRY(flock(first, LOCK_SH)), TRY(flock(second, LOCK_SH)), TRY(flock(second, LOCK_EX | LOCK_NB));
  const int twin = dup(first);
  TRY(close(first)), TRY(flock(second, LOCK_EX | LOCK_NB));
  TRY(close(twin)), TRY(flock(second, LOCK_EX | LOCK_NB)), TRY(flock(second, 0));
  TRY(fcntl(open("a", O_RDONLY), F_SETLK, &(struct flock){.l_type = F_WRLCK}));

  // Locks of open files conflict even in one process, so Linux can judge a random series.
  const int files[] = {second, open("a", O_RDWR)};
  for (int round = 0; round < 300; round++) {
    struct flock lock = {.l_type = (short)draw(3),
                         .l_whence = draw(4) == 0 ? SEEK_END : SEEK_SET,
                         .l_start = draw(30),
                         .l_len = (long)draw(12) - 3};
    const int file = files[draw(2)];
    TRY(fcntl(file, F_OFD_SETLK, &lock));
    lock = (struct flock){.l_type = F_WRLCK, .l_start = round % 40, .l_len = 1};
    TRY(fcntl(file, F_OFD_GETLK, &lock));
    printf("%d %ld %ld\n", lock.l_type, lock.l_start, lock.l_len);
  }
}

static void mappings(void) {
  const int file = make("a", "AAAA"), reader = open("a", O_RDONLY);
  char* private = mmap(NULL, 4, READ_WRITE, MAP_PRIVATE, reader, 0);
  private[0] = 'p';
  TRY(madvise(private, 4, MADV_DONTNEED)), TRY(private[0]);
  char* shared = mmap(NULL, 3 * PAGE, PROT_READ, MAP_SHARED, file, 0);
  TRY(pwrite(file, "B", 1, 1)), TRY(shared[1]), TRY(mprotect(shared, 3 * PAGE, READ_WRITE));
  shared[2] = 'C';
  look("a");
  TRY(ftruncate(file, 2)), TRY(ftruncate(file, 5 * PAGE)), TRY(shared[2]);
  shared[PAGE] = 'D', shared[2 * PAGE] = 'E';
  TRY(munmap(shared, PAGE)), TRY(pwrite(file, "F", 1, 4 * PAGE));
  shared = mremap(shared + PAGE, 2 * PAGE, 4 * PAGE, MREMAP_MAYMOVE);
  printf("%c %c %c\n", shared[0], shared[PAGE], shared[3 * PAGE]);
  shared[3 * PAGE] = 'G';
  TRY(msync(shared, 4 * PAGE, MS_SYNC)), TRY(munmap(shared, 4 * PAGE));
  TRY(*(char*)mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, 4 * PAGE));

  MAP(NULL, 4, READ_WRITE, MAP_SHARED, reader, 0), MAP(NULL, 4, PROT_READ, MAP_SHARED, file, 1);
  MAP(NULL, 4, PROT_READ, MAP_PRIVATE, 99, 0), MAP(NULL, 4, PROT_READ, MAP_ANONYMOUS, -1, 0);
  MAP(NULL, 4, PROT_READ, MAP_PRIVATE, open(".", O_RDONLY), 0);
  TRY(mprotect(mmap(NULL, 4, PROT_READ, MAP_SHARED, reader, 0), 4, READ_WRITE));
  char* zeros = mmap(NULL, 4 * PAGE, READ_WRITE, MAP_PRIVATE, open("/dev/zero", O_RDONLY), 0);
  memset(zeros, 1, 4 * PAGE);
  TRY(madvise(zeros, PAGE, MADV_DONTNEED)), TRY(munmap(zeros + PAGE, 2 * PAGE));
  TRY(mprotect(zeros, 4 * PAGE, READ_WRITE)), TRY(mprotect(zeros + 1, 1, PROT_READ));
  MAP(zeros + PAGE, PAGE, READ_WRITE, MAP_PRIVATE | MAP_FIXED, file, 0);
  printf("%d %d %d\n", zeros[0], zeros[PAGE], zeros[3 * PAGE]);

  // The test looks for this after the program has ended.
  const int last = make("last", "....");
  memcpy(mmap(NULL, 4, READ_WRITE, MAP_SHARED, last, 0), "kept", 4);
  close(last);
}

static sigjmp_buf escape;
static char* volatile fault_address;
static void on_fault(int signal, siginfo_t* information, void* context) {
  (void)context;
  fault_address = information->si_addr;
  siglongjmp(escape, signal);
}

static char probe(volatile char* address) {
  volatile char rights = '-';
  if (sigsetjmp(escape, 1) != 0) return fault_address == address ? rights : '?';
  const char byte = *address;
  rights = 'r';
  *address = byte;
  return 'w';
}

static void protections(void) {
  enum { PAGES = 48 };
  static const int kinds[] = {PROT_NONE, PROT_READ, READ_WRITE};
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
  char* pages = mmap(NULL, PAGES * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  TRY(read(open("/dev/zero", O_RDONLY), pages, 1));
  for (int round = 0; round < 60; round++) {
    CHECK(mprotect(pages + draw(PAGES - 4) * PAGE, (1 + draw(4)) * PAGE, kinds[draw(3)]) == 0);
    for (int page = 0; page < PAGES && round % 6 == 5; page++)
      putchar(probe(pages + page * PAGE + round));
    putchar('\n');
  }
}

static long milliseconds(clockid_t clock) {
  struct timespec time;
  CHECK(clock_gettime(clock, &time) == 0);
  return time.tv_sec * 1000 + time.tv_nsec / MILLISECOND;
}

static struct timespec* soon(clockid_t clock) {
  static struct timespec time;
  const long due = milliseconds(clock) + 31;
  time = (struct timespec){due / 1000, due % 1000 * MILLISECOND};
  return &time;
}

/* For a call that should take 30 ms. */
#define WAIT(call)                                            \
  do {                                                        \
    const long start = milliseconds(CLOCK_MONOTONIC);         \
    TRY(call);                                                \
    const long taken = milliseconds(CLOCK_MONOTONIC) - start; \
    TRY(taken >= 29 && taken < 5000);                         \
  } while (0)

static void waits(void) {
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&mutex);
  struct timeval pause = {0, 30000};
  sigset_t none;
  sigemptyset(&none);
  const long computed = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
  WAIT(sem_timedwait(&semaphore, soon(CLOCK_REALTIME)));
  WAIT(pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC)));
  WAIT(pthread_mutex_timedlock(&mutex, soon(CLOCK_REALTIME)));
  WAIT(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, soon(CLOCK_REALTIME), NULL));
  WAIT(select(0, NULL, NULL, NULL, &pause));
  WAIT(poll(&(struct pollfd){.fd = -1}, 1, 30));
  WAIT(sigtimedwait(&none, NULL, &(struct timespec){0, 30 * MILLISECOND}));
  TRY(pause.tv_usec), TRY(milliseconds(CLOCK_PROCESS_CPUTIME_ID) - computed < 100);
  TRY(nanosleep(&(struct timespec){0, -1}, NULL)), TRY(clock_gettime(77, soon(CLOCK_REALTIME)));
  struct rusage usage;
  TRY(getrusage(RUSAGE_CHILDREN, &usage)), TRY(getrusage(7, &usage));

  struct pollfd list[] = {{make("a", ""), POLLIN | POLLOUT, 0}, {99, POLLIN, 0}, {1, POLLOUT, 0}};
  TRY(poll(list, 3, -1)), TRY(list[0].revents), TRY(list[1].revents), TRY(list[2].revents);
  fd_set readable, urgent;
  FD_ZERO(&readable);
  FD_SET(list[0].fd, &readable);
  urgent = readable;
  TRY(select(20, &readable, NULL, &urgent, NULL)), TRY(FD_ISSET(list[0].fd, &urgent));
  FD_SET(19, &readable);
  TRY(select(20, &readable, NULL, NULL, NULL));
}

static volatile sig_atomic_t rings, on_other_stack;
static volatile double scratch;
static siginfo_t latest;
static int held_file = -1;
static void ring(int signal, siginfo_t* information, void* context) {
  stack_t stack;
  sigaltstack(NULL, &stack);
  on_other_stack = stack.ss_flags == SS_ONSTACK;
  latest = *information;
  scratch = scratch * 0.5 + signal + (double)((ucontext_t*)context)->uc_mcontext.__gregs[REG_PC];
  if (held_file >= 0) flock(held_file, LOCK_UN);
  rings++;
}

static void catch_signal(int signal, int flags) {
  sigaction(signal, &(struct sigaction){.sa_sigaction = ring, .sa_flags = SA_SIGINFO | flags},
            NULL);
}

static int ring_soon(void) { return (int)ualarm(30000, 0); }

static double compute(void) {
  double sum = 0, term = 1;
  for (int step = 1; step < 300000; step++) sum += (term = term * 0.999 + 1.0 / step);
  return sum;
}

static void timers(void) {
  catch_signal(SIGALRM, 0), catch_signal(SIGPROF, 0), catch_signal(SIGUSR1, 0);
  TRY(alarm(100)), TRY(alarm(0));
  struct timespec rest;
  WAIT((ring_soon(), nanosleep(&(struct timespec){100, 0}, &rest)));
  TRY(rest.tv_sec > 90);
  WAIT((ring_soon(), pause()));
  WAIT((ring_soon(), select(0, NULL, NULL, NULL, NULL)));
  const int waiter = open("a", O_RDWR | O_CREAT, 0666), holder = open("a", O_RDWR);
  flock(holder, LOCK_EX);
  WAIT((ring_soon(), flock(waiter, LOCK_EX)));
  held_file = holder;
  catch_signal(SIGALRM, SA_RESTART);
  WAIT((ring_soon(), flock(waiter, LOCK_EX)));
  TRY(rings);

  // A handler must leave every register of a program that computes as it was.
  const double expected = compute();
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
  for (rings = 0; rings < 10;) {
    double (*volatile again)(void) = compute;
    CHECK(again() == expected);
  }
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);

  timer_t timer;
  struct sigevent event = {.sigev_signo = SIGUSR1, .sigev_value.sival_int = 42};
  struct itimerspec setting = {{0, 2 * MILLISECOND}, {0, 2 * MILLISECOND}};
  sigset_t set, none;
  sigemptyset(&none), sigemptyset(&set), sigaddset(&set, SIGUSR1);
  TRY(timer_create(CLOCK_MONOTONIC, &event, &timer));
  setting = (struct itimerspec){.it_value = *soon(CLOCK_MONOTONIC)};
  sigprocmask(SIG_BLOCK, &set, NULL);
  TRY(timer_settime(timer, TIMER_ABSTIME, &setting, NULL)), TRY(sigsuspend(&none));
  TRY(latest.si_code), TRY(latest.si_value.sival_int);
  TRY(timer_gettime(timer, &setting)), TRY(setting.it_value.tv_nsec);
  setting.it_value.tv_nsec = 30 * MILLISECOND;
  WAIT((timer_settime(timer, 0, &setting, NULL), sigwaitinfo(&set, NULL)));
  TRY(timer_delete(timer)), TRY(timer_delete(timer));
}

static void signals(void) {
  static char other_stack[65536];
  TRY(sigaltstack(&(stack_t){other_stack, 0, sizeof other_stack}, NULL));
  catch_signal(SIGUSR1, SA_ONSTACK), catch_signal(SIGUSR2, 0);
  TRY(raise(SIGUSR1)), TRY(on_other_stack), TRY(raise(SIGUSR2)), TRY(on_other_stack);
  TRY(sigqueue(getpid(), SIGUSR2, (union sigval){7})), TRY(latest.si_value.sival_int);
  sigset_t set, pending;
  sigemptyset(&set), sigaddset(&set, SIGUSR1), sigaddset(&set, SIGUSR2);
  TRY(sigprocmask(77, &set, NULL)), TRY(sigprocmask(SIG_BLOCK, &set, NULL));
  TRY(raise(SIGUSR1)), TRY(raise(SIGUSR1)), TRY(raise(SIGUSR2));
  signal(SIGUSR2, SIG_IGN);
  TRY(sigpending(&pending)), TRY(sigismember(&pending, SIGUSR1)), TRY(rings);
  TRY(sigprocmask(SIG_UNBLOCK, &set, NULL)), TRY(rings), TRY(kill(getpid(), 99));
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } groups[] = {{"links", links},       {"random_names", random_names},
                {"names", names},       {"attributes", attributes},
                {"data", data},         {"locks", locks},
                {"mappings", mappings}, {"waits", waits},
                {"timers", timers},     {"protections", protections},
                {"signals", signals}};
  for (size_t index = 0; argc == 2 && index < sizeof groups / sizeof *groups; index++) {
    if (strcmp(argv[1], groups[index].name) != 0) continue;
    groups[index].run();
    return 0;
  }
  return 2;
}
