// Lets a library's code run while the program computes, and after it has ended, as a transport
// must.
#pragma once

#include <cstdint>

namespace weft::kernel {

/// What the library and the kernel share. The routines run in user mode, on their own stack.
struct Background {
  /// Interrupts the program when one of `conditions` holds. It uses no floating-point register, and
  /// returns to `finish`, which makes the call `end_background`.
  void (*serve)(Background&);
  void (*finish)();
  void (*linger)(Background&);  ///< Takes the program's place once that has ended.
  char* stack_top;

  std::uint64_t conditions;  ///< The kernel reads them in `arm_background` and `end_background`.
  bool is_busy;              ///< The library is running, and is not to be interrupted.
  bool is_armed;             ///< The kernel clears this when it has seen one of the conditions.

  std::uint64_t saved_pc, saved_stack, saved_registers[16];
};

}  // namespace weft::kernel
