/* What the test programs share. Only rank 0 prints, so the output is the same under any MPI. */
#ifndef REPORT_H
#define REPORT_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

static int rank, size;

static inline void start(int* argc, char*** argv) {
  MPI_Init(argc, argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
}

static inline void check(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "rank %d, line %d: %s is false\n", rank, line, text);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/* Collective. Prints every rank's value. */
static inline void report(const char* what, long value) {
  long* all = (long*)malloc((size_t)size * sizeof value);
  MPI_Gather(&value, 1, MPI_LONG, all, 1, MPI_LONG, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("%s:", what);
    for (int i = 0; i < size; i++) printf(" %ld", all[i]);
    printf("\n");
  }
  free(all);
}

static inline long digest(const void* data, size_t bytes) {
  unsigned hash = 0;
  for (size_t i = 0; i < bytes; i++) hash = hash * 31 + ((const unsigned char*)data)[i];
  return hash;
}

#endif
