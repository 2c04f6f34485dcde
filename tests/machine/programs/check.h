#ifndef WEFT_TEST_CHECK_H
#define WEFT_TEST_CHECK_H

#include <stdio.h>
#include <stdlib.h>

static inline void check_at(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: not so: %s\n", line, condition);
  exit(1);
}

#define CHECK(condition) check_at((condition) ? 1 : 0, #condition, __LINE__)

#endif
