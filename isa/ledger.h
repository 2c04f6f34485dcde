/* Where a node's messaging software keeps its unfinished business, so that the emulator can say who
 * waits for whom. The software writes the address of a weft_ledger to WEFT_LEDGER once. The
 * emulator reads it only to report on a node, and trusts none of it. See docs/debugging.md. */
#ifndef WEFT_LEDGER_H
#define WEFT_LEDGER_H

#include <stdint.h>

/* The first three are addresses of pointers, each to the first item of a list that ends in null. */
struct weft_ledger {
  uint64_t receives; /* Requests that no message has matched. */
  uint64_t sends;    /* Requests that wait for a receive. */
  uint64_t arrivals; /* Messages that no receive has matched. */

  /* The latest probe, if it found nothing. */
  uint32_t probe_failed, probe_context;
  int32_t probe_peer, probe_tag;
};

/* Offsets in the items of those lists. NEXT is a pointer, and the others are 32 bits wide. A peer
 * is a node, or WEFT_TO_LINK plus a link. A peer or tag of -1 means any. */
enum weft_ledger_field {
  WEFT_REQUEST_CONTEXT = 4,
  WEFT_REQUEST_PEER = 8,
  WEFT_REQUEST_TAG = 12,
  WEFT_REQUEST_NEXT = 56,

  WEFT_ARRIVAL_NEXT = 0,
  WEFT_ARRIVAL_PEER = 16,
  WEFT_ARRIVAL_TAG = 28,
  WEFT_ARRIVAL_CONTEXT = 32,
};

/* An odd context is that of a collective, whose tags mean nothing to the user. */
enum weft_ledger_context { WEFT_COLLECTIVE_CONTEXT = 1 };

#endif
