/* For --bare on user-level: prints how many packets the network takes while node 1 reads none. */
#include <weft/system.h>

int main(void) {
  const int is_sender = weft_read(WEFT_NODE) == 0;
  unsigned packets = 0;
  weft_write(WEFT_FIFO_DESTINATION, WEFT_TO_NODE | 1);
  while (weft_clock() < 200000) {
    if (!is_sender || weft_read(WEFT_FIFO_REQUEST_ROOM) == 0) continue;
    weft_write(WEFT_FIFO_SEND, 1);
    weft_write(WEFT_FIFO_SEND_REQUEST, 2);
    packets++;
  }
  if (is_sender) weft_printf("%u\n", packets);
  return 0;
}
