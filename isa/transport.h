/* What the transport software and the machine tell each other. See docs/clusters.md. */
#ifndef WEFT_TRANSPORT_H
#define WEFT_TRANSPORT_H

#include <stdint.h>

enum weft_transport { WEFT_NO_TRANSPORT, WEFT_TCP, WEFT_SCTP, WEFT_CMT, WEFT_CMC };

/* The bits of WEFT_REMEDIES. */
enum weft_remedy {
  WEFT_SPLIT_FAST_RETRANSMIT = 1 << 0,
  WEFT_PER_PATH_GROWTH = 1 << 1,
  WEFT_DELAYED_GAP_ACKS = 1 << 2,
};

enum weft_transport_limit { WEFT_LEAST_FRAME_BYTES = 48, WEFT_MOST_STREAMS = 32 };

/* The software counts in one of these, whose address it writes to WEFT_TRANSPORT_COUNTS. */
struct weft_transport_counts {
  uint64_t connection_ends;
  uint64_t chunks;          /* Sent for the first time. */
  uint64_t retransmissions; /* Chunks sent again. */
  uint64_t duplicates;      /* Chunks that arrived once more. */
  uint64_t reordered;       /* Chunks that arrived after one that was first sent later. */
  uint64_t timeouts, failed_paths, bad_checksums;
  uint64_t blocked_cycles; /* That whole messages waited for earlier ones. */
};

#endif
