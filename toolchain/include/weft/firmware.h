/* Adds operations of your own to weft's coprocessor firmware, which goes on serving <weft/weft.h>
 * and MPI. See docs/system-software.md. */
#ifndef WEFT_FIRMWARE_H
#define WEFT_FIRMWARE_H

#include <stddef.h>
#include <weft/hardware.h>

#ifdef __cplusplus
extern "C" {
#endif

enum weft_firmware_limit { WEFT_MOST_FIRMWARE_BYTES = 1024 }; /* In a message. */

/* In firmware: serves the program for ever, from when that starts its messaging library.
 * `take_request` gets what the program posts. `take_message` gets what other coprocessors send, in
 * any order; its data is aligned to 8 bytes, and good until it returns. Both may send. */
__attribute__((noreturn)) void weft_firmware_run(void (*take_request)(void* request),
                                                 void (*take_message)(int from, const void* data,
                                                                      size_t bytes));

/* In firmware: sends a copy of the data to the coprocessor of a node, which may be this one. */
void weft_firmware_send(int to, const void* data, size_t bytes);

/* In the program: sleeps until the firmware rings the doorbell, which it may do for any reason. */
static inline void weft_firmware_wait(void) {
  const uint64_t before = weft_read(WEFT_WAKE_MASK); /* The messaging library counts on it. */
  weft_write(WEFT_WAKE_MASK, WEFT_ON_DOORBELL);
  weft_sleep();
  weft_write(WEFT_WAKE_MASK, before);
}

/* In the program: hands the firmware a request, which is not NULL. */
static inline void weft_firmware_post(void* request) {
  while (weft_read(WEFT_POSTBOX) != 0) weft_firmware_wait();
  weft_fence();
  weft_write(WEFT_POSTBOX, (uintptr_t)request);
  weft_write(WEFT_DOORBELL, 1);
}

#ifdef __cplusplus
}
#endif

#endif
