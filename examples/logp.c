/* Measures the LogP parameters between node 0 and another, for messages of 8 bytes, and the
 * bandwidth for long ones. It needs two nodes or more.
 *
 *   o  the CPU time that a send or a receive takes from the program, interrupts included
 *   L  what is left of the time one way; negative if the two overheads overlap
 *   g  the time between messages in a long stream
 *
 * usage: logp [OTHER_NODE [LONG_BYTES]] */
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { ROUNDS = 8, STREAM = 200 };

static int leads, peer, intact = 1;

static void put(long word) { weft_send(peer, 0, &word, sizeof word); }

static void get(long expected) {
  long word = -1;
  weft_recv(peer, 0, &word, sizeof word, NULL);
  intact &= word == expected;
}

static double one_way(char* data, size_t bytes, int rounds) {
  const double start = weft_seconds();
  for (int round = 0; round < rounds; round++) {
    if (leads) weft_send(peer, 0, data, bytes);
    intact &= weft_recv(peer, 0, data, bytes, NULL) == bytes;
    if (!leads) weft_send(peer, 0, data, bytes);
  }
  return (weft_seconds() - start) / rounds / 2;
}

/* Takes the same CPU time whenever it is given the same number. */
static __attribute__((noinline)) void work(long steps) {
  for (volatile long step = 0; step < steps; step++) {
  }
}

static double time_of_work(long steps) {
  const double start = weft_seconds();
  work(steps);
  return weft_seconds() - start;
}

/* How much longer some work takes if a message leaves, or arrives, meanwhile. The receive is
 * posted beforehand, as it is while a node waits for an answer. */
static double slowdown(long steps, int sends, long word) {
  weft_request request;
  long message = sends ? word : -1;
  if (!sends) weft_start_recv(&request, peer, 0, &message, sizeof message);
  const double start = weft_seconds();
  if (sends) weft_start_send(&request, peer, 0, &message, sizeof message);
  work(steps);
  weft_wait(&request, NULL);
  intact &= message == word;
  const double busy = weft_seconds() - start;
  return busy - time_of_work(steps);
}

static double send_overhead(long steps) {
  if (leads) return slowdown(steps, 1, 1);
  get(1);
  return 0;
}

static double receive_overhead(long steps) {
  if (leads) return put(2), slowdown(steps, 0, 3);
  get(2);
  work(steps / 4);
  put(3);
  return 0;
}

static double stream(long messages) {
  const double start = weft_seconds();
  for (long word = 0; word < messages; word++) (leads ? put : get)(word);
  (leads ? get : put)(messages);
  return weft_seconds() - start;
}

int main(int argc, char** argv) {
  const int other = argc > 1 ? atoi(argv[1]) : 1;
  const size_t bytes = argc > 2 ? strtoul(argv[2], NULL, 10) : 1 << 18;
  leads = weft_node() == 0;
  peer = leads ? other : 0;
  if (other < 1 || other >= weft_nodes() || bytes < 8) {
    if (leads) fprintf(stderr, "logp needs a node other than 0, and at least 8 bytes\n");
    return 2;
  }
  if (!leads && weft_node() != other) return 0;
  char* data = calloc(bytes, 1);
  if (data == NULL) return 2;
  data[bytes - 1] = (char)leads;

  one_way(data, 8, 2); /* Brings the two into step. */
  const double latency = one_way(data, 8, ROUNDS);
  /* Enough work for any message to get through meanwhile. */
  const long steps = (long)(8 * latency / time_of_work(1000) * 1000);
  const double send = send_overhead(steps);
  const double receive = receive_overhead(steps);
  const double shorter = stream(STREAM);
  const double gap = (stream(2L * STREAM) - shorter) / STREAM;
  const double bandwidth = (double)bytes / one_way(data, bytes, 1);

  if (leads) {
    printf("one way %.2f us = o send %.2f + L %.2f + o receive %.2f; g %.2f us; %.2f MB/s\n",
           latency * 1e6, send * 1e6, (latency - send - receive) * 1e6, receive * 1e6, gap * 1e6,
           bandwidth / 1e6);
  }
  intact &= data[bytes - 1] == 1;
  free(data);
  return intact ? 0 : 1;
}
