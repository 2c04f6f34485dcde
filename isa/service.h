/* Calls from a node to the host, through the service port. See docs/devices.md. */
#ifndef WEFT_SERVICE_H
#define WEFT_SERVICE_H

#include <stdint.h>

/* File calls have the numbers, arguments, results and errors of riscv64 Linux, except that paths
 * and buffers travel in `input` and `output`. */
enum weft_service {
  WEFT_GETCWD = 17,
  WEFT_DUP = 23,
  WEFT_DUP3 = 24,
  WEFT_FCNTL = 25,
  WEFT_MKDIRAT = 34,
  WEFT_UNLINKAT = 35,
  WEFT_FTRUNCATE = 46,
  WEFT_FACCESSAT = 48,
  WEFT_CHDIR = 49,
  WEFT_OPENAT = 56,
  WEFT_CLOSE = 57,
  WEFT_GETDENTS = 61,
  WEFT_LSEEK = 62,
  WEFT_READ = 63,
  WEFT_WRITE = 64,
  WEFT_PREAD = 67,
  WEFT_PWRITE = 68,
  WEFT_FSTATAT = 79,
  WEFT_FSTAT = 80,
  WEFT_FSYNC = 82,
  WEFT_RENAMEAT2 = 276,

  WEFT_EXIT = 1000,    /* status: this node's program has ended. */
  WEFT_ABORT = 1001,   /* status: end the run. */
  WEFT_TRAPPED = 1002, /* mcause, mepc, mtval, hart; input 0 may explain it: end the run. */
  WEFT_KILLED = 1003,  /* signal, pc; input 0 may explain it: end the run. */
};

enum weft_service_limit { WEFT_MOST_SERVICE_BYTES = 1 << 20 }; /* In each buffer. */

struct weft_buffer {
  uint64_t address, bytes;
};

struct weft_service_call {
  uint32_t service; /* enum weft_service */
  uint32_t node;    /* The port fills it in. */
  int64_t arguments[5];
  struct weft_buffer input[2], output;
  int64_t result; /* The port fills it in, and then raises WEFT_ON_SERVICE_DONE. */
};

#endif
