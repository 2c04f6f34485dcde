/* Odd-even transposition sort on a linear array. In each of n steps, neighbours merge their keys,
 * and the left one keeps the lower half. Any number of nodes.
 *
 * usage: linear-sort [KEYS_PER_NODE] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

static int compare(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

/* Two halves of `count` sorted keys each become one sorted whole. */
static void merge(const int* first, const int* second, int count, int* whole) {
  const int *first_end = first + count, *second_end = second + count;
  while (first < first_end || second < second_end) {
    const int from_first = second == second_end || (first < first_end && *first < *second);
    *whole++ = from_first ? *first++ : *second++;
  }
}

int main(int argc, char** argv) {
  const int me = weft_node(), nodes = weft_nodes(), count = argc > 1 ? atoi(argv[1]) : 100;
  const long total = (long)nodes * count, prime = 2147483647;
  const size_t bytes = (size_t)count * sizeof(int);
  int* keys = count > 0 && total < prime ? malloc(4 * bytes) : NULL;
  if (keys == NULL) {
    fprintf(stderr, "linear-sort: cannot hold that many keys\n");
    return 2;
  }
  int *theirs = keys + count, *both = theirs + count;

  /* The keys are 0 to total - 1, out of order. */
  for (int i = 0; i < count; i++) keys[i] = (int)(((long)me * count + i + 1) * prime % total);
  qsort(keys, (size_t)count, sizeof *keys, compare);

  for (int step = 0; step < nodes; step++) {
    const int partner = (me + step) % 2 == 0 ? me + 1 : me - 1;
    if (partner < 0 || partner == nodes) continue;
    weft_request sending;
    weft_start_send(&sending, partner, 0, keys, bytes);
    weft_recv(partner, 0, theirs, bytes, NULL);
    weft_wait(&sending, NULL);
    merge(keys, theirs, count, both);
    memcpy(keys, me < partner ? both : both + count, bytes);
  }

  int sorted = 1;
  for (int i = 0; i < count; i++) sorted &= keys[i] == me * count + i;
  if (me == 0 && sorted) printf("sorted %ld keys in %d steps\n", total, nodes);
  free(keys);
  return sorted ? 0 : 1;
}
