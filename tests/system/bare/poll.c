/* Spins, and never sleeps, until a DMA message comes. Then it says when that was. */
#include <weft/system.h>

int main(void) {
  uint64_t buffer[4];
  weft_write(WEFT_DMA_BUFFER_BYTES, sizeof buffer);
  weft_write(WEFT_DMA_GIVE_BUFFER, (uintptr_t)buffer);
  while (weft_read(WEFT_DMA_COMPLETION) == 0) {
  }
  weft_printf("cycle %lu\n", weft_clock());
  return 0;
}
