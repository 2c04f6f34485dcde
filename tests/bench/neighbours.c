/* Every node of a torus trades a message with each of its neighbours, ROUNDS times, and checks what
 * it gets. All its state is on the stack, so a node touches one page of its memory.
 *
 *   weft-cc --bare -O2 tests/bench/neighbours.c -o neighbours
 *   weft run --bare -t torus:1024x1024 --set node.memory=64KiB ./neighbours [ROUNDS]
 *
 * It drives the DMA engine, so it does not run on user-level nodes. */
#include <weft/system.h>

enum { most_links = 16, default_rounds = 10 };

struct message {
  uint64_t round, sender, check;
};

struct buffer {
  uint64_t arrival;
  struct message message;
};

/* A neighbour can be one round ahead, so rounds are counted by their parity. */
struct tally {
  uint64_t arrived[2], senders[2];
};

static uint64_t check_of(uint64_t round, uint64_t sender) {
  return (round + 1) * 0x9e3779b97f4a7c15 ^ sender;
}

/* Takes what has arrived, and says whether it was sound. */
static int receive(struct tally* tally, uint64_t round) {
  uint64_t completion = WEFT_DMA_MORE;
  weft_write(WEFT_WAKE_MASK, WEFT_ON_DMA_COMPLETION);
  weft_sleep();
  while (completion & WEFT_DMA_MORE) {
    completion = weft_read(WEFT_DMA_COMPLETION);
    const struct buffer* buffer = (void*)(completion & ~(uint64_t)WEFT_DMA_COMPLETION_FLAGS);
    const struct message* message = &buffer->message;
    if (message->round - round > 1 || message->check != check_of(message->round, message->sender))
      return 0;
    tally->arrived[message->round % 2]++;
    tally->senders[message->round % 2] += message->sender;
    weft_write(WEFT_DMA_GIVE_BUFFER, (uintptr_t)buffer);
  }
  return 1;
}

static void await_sends(uint32_t count) {
  weft_write(WEFT_WAKE_MASK, WEFT_ON_DMA_SENT);
  while ((int32_t)((uint32_t)weft_read(WEFT_DMA_SENT) - count) < 0) weft_sleep();
}

static uint64_t parse_number(const char* text) {
  uint64_t number = 0;
  for (; *text >= '0' && *text <= '9'; text++) number = 10 * number + (uint64_t)(*text - '0');
  return *text == '\0' ? number : 0;
}

int main(int argc, char** argv) {
  const uint64_t node = weft_read(WEFT_NODE), up = weft_read(WEFT_LINKS_UP);
  const uint64_t links = (uint64_t)__builtin_popcountl(up); /* A side of 1 has none. */
  const uint64_t rounds = argc > 1 ? parse_number(argv[1]) : default_rounds;
  if (rounds == 0 || links > most_links || weft_read(WEFT_DESIGN) == WEFT_USER_LEVEL) {
    if (node == 0) weft_printf("usage: neighbours [ROUNDS], on DMA nodes with up to 16 links\n");
    return 2;
  }

  struct buffer buffers[2 * most_links];
  weft_write(WEFT_DMA_BUFFER_BYTES, sizeof *buffers);
  for (uint64_t index = 0; index < 2 * links; index++)
    weft_write(WEFT_DMA_GIVE_BUFFER, (uintptr_t)&buffers[index]);

  const uint32_t depth = (uint32_t)weft_read(WEFT_DMA_QUEUE_DEPTH);
  struct tally tally = {{0, 0}, {0, 0}};
  uint32_t started = 0;
  uint64_t neighbours = 0;
  for (uint64_t round = 0; round < rounds; round++) {
    const struct message message = {round, node, check_of(round, node)};
    weft_write(WEFT_DMA_ADDRESS, (uintptr_t)&message);
    for (uint64_t link = 0, queued = 0; queued < links; link++) {
      if ((up >> link & 1) == 0) continue;
      if (queued++ >= depth) await_sends(started - depth + 1);
      weft_write(WEFT_DMA_DESTINATION, WEFT_TO_LINK | link);
      weft_write(WEFT_DMA_SEND, sizeof message << WEFT_DMA_LENGTH_SHIFT);
      started++;
    }
    while (tally.arrived[round % 2] < links) {
      if (!receive(&tally, round)) return 1;
    }
    await_sends(started);
    if (round != 0 && tally.senders[round % 2] != neighbours) return 1;
    neighbours = tally.senders[round % 2];
    tally.arrived[round % 2] = tally.senders[round % 2] = 0;
  }
  if (node == 0) {
    weft_printf("%lu rounds on %lu nodes; the neighbours of node 0 add up to %lu\n", rounds,
                weft_read(WEFT_NODES), neighbours);
  }
  return 0;
}
