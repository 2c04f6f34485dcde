/* The run-time library of bare programs, kernels and firmware, which the compiler drivers link in
 * place of the C library. See docs/system-software.md. */
#ifndef WEFT_SYSTEM_H
#define WEFT_SYSTEM_H

#include <stddef.h>
#include <stdint.h>
#include <weft/hardware.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ends this node's program, as returning from main does. Interrupts that are on are still served.
 * In firmware, 0 stops only the coprocessor, and any other status ends the run. */
__attribute__((noreturn)) void weft_exit(int status);

/* Writes to standard output. It knows %d, %i, %u, %x, %p, %c, %s and %%, with the flags - and 0, a
 * width, and the sizes l, ll and z. */
__attribute__((format(printf, 1, 2))) void weft_printf(const char* format, ...);

/* Makes a call to the host, and returns its result. Interrupts wait meanwhile. */
int64_t weft_call_host(struct weft_service_call* call);

/* Sleeps until one of these weft_conditions holds. For the doorbell, use weft_sleep. */
void weft_wait_for(uint64_t conditions);

/* The interrupted code's state. It resumes with whatever the handler leaves in `x` and `pc`. */
struct weft_trap {
  uint64_t x[32];
  uint64_t pc, cause, value; /* mepc, mcause and mtval */
};

enum weft_trap_register { WEFT_SP = 2, WEFT_A0 = 10, WEFT_A7 = 17 }; /* Indices of `x`. */

#define WEFT_CAUSE_STORE_FAULT 7UL
#define WEFT_CAUSE_USER_CALL 8UL
#define WEFT_CAUSE_TIMER (1UL << 63 | 7)
#define WEFT_CAUSE_DEVICE (1UL << 63 | 11)

/* Has `handler` called for every trap, with interrupts off. With NULL, a trap ends the run. */
void weft_on_trap(void (*handler)(struct weft_trap*));

/* Moves `pc` past the instruction that trapped. */
void weft_skip_instruction(struct weft_trap* trap);

/* Ends the run with the message of a trap that has no handler. */
__attribute__((noreturn)) void weft_fatal_trap(const struct weft_trap* trap);

/* Turns interrupts on or off, and returns whether they were on. They are off at first. Their
 * sources are WEFT_INTERRUPT_MASK and WEFT_TIMER_COMPARE; weft_sleep wakes for them either way. */
static inline int weft_interrupts(int on) {
  uint64_t status = 0;
  if (on) {
    __asm__ volatile("csrrsi %0, mstatus, 8" : "=r"(status) : : "memory");
  } else {
    __asm__ volatile("csrrci %0, mstatus, 8" : "=r"(status) : : "memory");
  }
  return (status & 8) != 0;
}

/* For kernels and firmware: where the loader has put the user's program. */
extern struct weft_program { uintptr_t entry, code, data, end, stack; } weft_program;

/* For kernels: starts the program in user mode, with access to all from its code upwards. */
__attribute__((noreturn)) void weft_run_program(void);

/* This image's own code and constants, and the first address after its variables. */
extern const char weft_code_begin[], weft_code_end[];
extern char weft_data_end[];

#ifdef __cplusplus
}
#endif

#endif
