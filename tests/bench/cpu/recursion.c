// Calls and returns: Fibonacci numbers, Takeuchi's function and the queens problem.
#include <stdio.h>

static long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static int takeuchi(int x, int y, int z) {
  if (y >= x) return z;
  return takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
}

static int queens(unsigned all, unsigned columns, unsigned rising, unsigned falling) {
  if (columns == all) return 1;
  int count = 0;
  for (unsigned open = all & ~(columns | rising | falling); open != 0; open &= open - 1) {
    const unsigned bit = open & -open;
    count += queens(all, columns | bit, (rising | bit) << 1, (falling | bit) >> 1);
  }
  return count;
}

int main(int argc, char** argv) {
  (void)argv;
  printf("%ld %d %d\n", fibonacci(37 + argc), takeuchi(31 + argc, 20, 10),
         queens((2048u << argc) - 1, 0, 0, 0));
}
