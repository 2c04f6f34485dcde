/* Every node computes on a small working set, and none sends anything.
 *
 * usage: compute ROUNDS */
#include <stdint.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { CELLS = 256 };

int main(int argc, char** argv) {
  uint32_t cells[CELLS];
  for (uint32_t at = 0; at < CELLS; at++) cells[at] = at * 2654435761U + (uint32_t)weft_node();
  for (long round = argc > 1 ? atol(argv[1]) : 0; round > 0; round--) {
    for (uint32_t at = 0; at < CELLS; at++) {
      const uint32_t other = cells[cells[at] % CELLS];
      cells[at] = cells[at] * 33 + (other ^ other >> 7) + at;
    }
  }
  return cells[0] == cells[1] && cells[1] == cells[2];
}
