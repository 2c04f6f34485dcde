/* weft's own message-passing library. It needs no set-up call. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_ANY (-1) /* As the `from` or `tag` of a receive. */

typedef struct weft_status {
  int from;
  int tag;
} weft_status;

/* A send or receive under way. It must stay in place until it has been waited for. */
typedef struct weft_request {
  uint64_t opaque[16];
} weft_request;

int weft_node(void);
int weft_nodes(void);

/* The node's clock, in its own cycles and in seconds. */
uint64_t weft_cycles(void);
double weft_seconds(void);

/* Messages between two nodes match in the order sent. A send may wait for its receive. Tags are
 * not negative. */
void weft_send(int to, int tag, const void* data, size_t bytes);

/* Returns the message's length. If that is over `capacity`, the rest is dropped. `status` may be
 * NULL. */
size_t weft_recv(int from, int tag, void* data, size_t capacity, weft_status* status);

/* The same, but these return at once. */
void weft_start_send(weft_request* request, int to, int tag, const void* data, size_t bytes);
void weft_start_recv(weft_request* request, int from, int tag, void* data, size_t capacity);
/* Whether weft_wait would return at once. */
int weft_test(weft_request* request);
/* Returns the length of the message. */
size_t weft_wait(weft_request* request, weft_status* status);

/* All nodes call these, in the same order. */
void weft_barrier(void);
void weft_broadcast(int root, void* data, size_t bytes);

/* Copies `data` from `root` to the `count` other nodes in `to`, through the routers if they can
 * copy packets. The root and those nodes call it, with the same list. */
void weft_multicast(int root, const int* to, int count, void* data, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
