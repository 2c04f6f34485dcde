// Trap handlers in C, and the way into user mode.
#include <weft/system.h>

#include <cstdint>

#include "machine_mode/end_run.hpp"

extern "C" {
void weft_trap_entry();
void (*weft_trap_handler)(weft_trap*) = nullptr;
}

void weft_on_trap(void (*handler)(weft_trap*)) {
  weft_trap_handler = handler;
  asm volatile("csrw mtvec, %0" : : "r"(handler != nullptr ? weft_trap_entry : nullptr) : "memory");
}

void weft_skip_instruction(weft_trap* trap) {
  const bool compressed = (*reinterpret_cast<const std::uint16_t*>(trap->pc) & 3) != 3;
  trap->pc += compressed ? 2 : 4;
}

void weft_fatal_trap(const weft_trap* trap) {
  weft::machine_mode::end_run(WEFT_TRAPPED, {}, trap->cause, trap->pc, trap->value);
}

void weft_run_program() {
  // Entry 1 allows everything from the address in entry 0 up to its own.
  constexpr std::uint64_t top_of_range_rwx = 0x0f << 8;
  constexpr std::uint64_t all_counters = 7, previous_mode = 3 << 11;
  weft_interrupts(0);
  asm volatile("csrw pmpaddr0, %0" : : "r"(weft_program.code >> 2));
  asm volatile("csrw pmpaddr1, %0" : : "r"((WEFT_DEVICE_BASE + WEFT_DEVICE_SIZE) >> 2));
  asm volatile("csrw pmpcfg0, %0" : : "r"(top_of_range_rwx));
  asm volatile("csrw mcounteren, %0" : : "r"(all_counters));
  asm volatile("csrc mstatus, %0" : : "r"(previous_mode));
  asm volatile("csrw mepc, %0" : : "r"(weft_program.entry));
  // A zero in a0 tells the C library that there is no function to call at exit.
  asm volatile("csrw mscratch, sp; mv sp, %0; li a0, 0; mret"
               :
               : "r"(weft_program.stack)
               : "memory");
  __builtin_unreachable();
}
