// A stack machine that adds up the lengths of Collatz sequences.
#include <stdio.h>

enum { push, load, store, add, multiply, halve, odd, less, jump, jump_if_zero, halt };
enum { start, value, steps };

// clang-format off
static const int program[] = {
    /*  0 */ load, start, store, value,
    /*  4 */ push, 1, load, value, less, jump_if_zero, 44,
    /* 11 */ load, value, odd, jump_if_zero, 28,
    /* 16 */ load, value, push, 3, multiply, push, 1, add, store, value, jump, 33,
    /* 28 */ load, value, halve, store, value,
    /* 33 */ load, steps, push, 1, add, store, steps, jump, 4, halt, halt,
    /* 44 */ load, start, push, -1, add, store, start, load, start, jump_if_zero, 42, jump, 0};
// clang-format on

__attribute__((noipa)) static long run(const int* code, long* variables) {
  long stack[16] = {0}, *top = stack;
  for (const int* pc = code;;) {
    switch (*pc++) {
      case push:
        *++top = *pc++;
        break;
      case load:
        *++top = variables[*pc++];
        break;
      case store:
        variables[*pc++] = *top--;
        break;
      case add:
        --top, top[0] += top[1];
        break;
      case multiply:
        --top, top[0] *= top[1];
        break;
      case halve:
        *top >>= 1;
        break;
      case odd:
        *top &= 1;
        break;
      case less:
        --top, top[0] = top[0] < top[1];
        break;
      case jump:
        pc = code + *pc;
        break;
      case jump_if_zero:
        pc = *top-- == 0 ? code + *pc : pc + 1;
        break;
      default:
        return variables[steps];
    }
  }
}

int main(void) {
  long variables[3] = {60000, 0, 0};
  printf("%ld\n", run(program, variables));
}
