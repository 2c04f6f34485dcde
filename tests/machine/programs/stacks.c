/* Uses SIZE bytes of stack in one of several ways, or switches stacks. */
#include <alloca.h>
#include <setjmp.h>
#include <string.h>
#include <ucontext.h>

#include "check.h"

#define APART __attribute__((noinline))

/* Each touches only the far end of its space, which may lie in the heap. */
static APART int large_frame(void) {
  volatile char space[96000000];
  return space[0] = 1;
}

static APART int variable_array(size_t bytes) {
  volatile char space[bytes];
  return space[0] = 1;
}

static APART int allocation(size_t bytes) {
  volatile char* space = alloca(bytes);
  return space[0] = 1;
}

static APART int aligned_array(size_t bytes) {
  _Alignas(4096) volatile char space[bytes];
  return space[0] = 1;
}

/* The translator has compiled the loop long before the array is too large. */
static APART int growing_array(size_t bytes) {
  int sum = 0;
  for (size_t round = 0; round <= 300000; ++round) {
    volatile char space[round < 300000 ? round % 1000 + 1 : bytes];
    sum += space[0] = 1;
  }
  return sum;
}

/* As Clang compiles a variable array. */
static APART void subtract_and_move(size_t bytes) {
  __asm__ volatile("mv t0, sp; sub %0, t0, %0; andi %0, %0, -64; mv sp, %0; mv sp, t0"
                   : "+r"(bytes)
                   :
                   : "t0");
}

static ucontext_t outer, inner;
static jmp_buf way_back;

static void on_other_stack(void) {
  for (int round = 0; round < 200; ++round) {
    variable_array(1000);
    swapcontext(&inner, &outer);
  }
  longjmp(way_back, 1);
}

static void switch_stacks(void) {
  enum { bytes = 65536 };
  char* stack = malloc(bytes);
  /* As libraries of coroutines do. */
  __asm__ volatile("mv t0, sp; mv sp, %0; add sp, sp, -16; mv sp, t0; add sp, %1, %2; mv sp, t0"
                   :
                   : "r"(stack + bytes), "r"(stack), "r"(bytes)
                   : "t0");
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
  makecontext(&inner, on_other_stack, 0);
  while (setjmp(way_back) == 0) swapcontext(&outer, &inner);
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  const char* way = argv[1];
  const size_t bytes = strtoul(argv[2], NULL, 0);
  switch_stacks();
  if (strcmp(way, "frame") == 0 && bytes > 1000000) large_frame();
  if (strcmp(way, "array") == 0) variable_array(bytes);
  if (strcmp(way, "alloca") == 0) allocation(bytes);
  if (strcmp(way, "aligned") == 0) aligned_array(bytes);
  if (strcmp(way, "growing") == 0) growing_array(bytes);
  if (strcmp(way, "move") == 0) subtract_and_move(bytes);
  return 0;
}
