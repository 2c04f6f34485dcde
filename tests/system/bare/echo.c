/* Sends every message back the way it came, and ends after as many as its argument has letters.
 * Nodes with no host link pass the time by sending to the one that has, which is the last. */
#include <weft/system.h>

enum { most_words = 512, chatter = 20 };

static uint64_t message[1 + most_words];

static int has_fifos(void) { return weft_read(WEFT_DESIGN) == WEFT_USER_LEVEL; }

static void receive(void) {
  if (has_fifos()) {
    weft_wait_for(WEFT_ON_FIFO_REQUEST | WEFT_ON_FIFO_REPLY);
    message[0] = weft_read(WEFT_FIFO_NEXT);
    for (uint64_t word = 1; word <= (message[0] >> WEFT_LENGTH_SHIFT) / 8; word++)
      message[word] = weft_read(WEFT_FIFO_RECEIVE);
    return;
  }
  weft_write(WEFT_DMA_BUFFER_BYTES, sizeof message);
  weft_write(WEFT_DMA_GIVE_BUFFER, (uintptr_t)message);
  weft_wait_for(WEFT_ON_DMA_COMPLETION);
  weft_read(WEFT_DMA_COMPLETION);
}

static void send(uint64_t destination, int as_reply, uint64_t bytes) {
  if (has_fifos()) {
    weft_wait_for(as_reply ? WEFT_ON_FIFO_REPLY_ROOM : WEFT_ON_FIFO_REQUEST_ROOM);
    weft_write(WEFT_FIFO_DESTINATION, destination);
    for (uint64_t word = 1; word < bytes / 8; word++) weft_write(WEFT_FIFO_SEND, message[word]);
    weft_write(as_reply ? WEFT_FIFO_SEND_REPLY : WEFT_FIFO_SEND_REQUEST, message[bytes / 8]);
    return;
  }
  weft_write(WEFT_DMA_DESTINATION, destination);
  weft_write(WEFT_DMA_ADDRESS, (uintptr_t)&message[1]);
  weft_write(WEFT_DMA_SEND, bytes << WEFT_DMA_LENGTH_SHIFT | (as_reply ? WEFT_DMA_AS_REPLY : 0));
  weft_wait_for(WEFT_ON_DMA_SENT);
  weft_read(WEFT_DMA_SENT);
}

int main(int argc, char** argv) {
  const uint64_t last = weft_read(WEFT_NODES) - 1;
  if (weft_read(WEFT_NODE) != last) {
    for (int count = 0; count < chatter; count++) send(last, 0, 8);
    return 0;
  }
  const char* letter = argc > 1 ? argv[1] : "";
  for (uint64_t from_nodes = 0; *letter != '\0' || from_nodes < last * chatter;) {
    receive();
    const uint64_t source = message[0] & (WEFT_KIND_MASK | WEFT_NUMBER_MASK);
    if ((source & WEFT_TO_LINK) == 0) {
      from_nodes++;
      continue;
    }
    const uint64_t bytes = message[0] >> WEFT_LENGTH_SHIFT;
    send(source, (message[0] & WEFT_IS_REPLY) != 0, bytes);
    weft_printf("%lu bytes on link %lu of %lu, up %lx, at cycle %lu\n", bytes,
                source & WEFT_NUMBER_MASK, weft_read(WEFT_LINKS), weft_read(WEFT_LINKS_UP),
                weft_clock());
    letter++;
  }
  return 0;
}
