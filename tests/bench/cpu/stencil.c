// Jacobi relaxation of heat on a plate, with a five-point stencil.
#include <stdio.h>

enum { size = 200, sweeps = 2000 };

static double plates[2][size][size];

__attribute__((noinline)) static void relax(double from[size][size], double to[size][size]) {
  for (int i = 1; i < size - 1; ++i) {
    for (int j = 1; j < size - 1; ++j) {
      to[i][j] =
          0.2 * (from[i][j] + from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
    }
  }
}

int main(void) {
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) plates[0][i][j] = plates[1][i][j] = 1 + (i * j) % 100;
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) relax(plates[sweep % 2], plates[1 - sweep % 2]);
  printf("%.6f\n", plates[0][size / 2][size / 3]);
}
