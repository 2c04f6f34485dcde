// The registers of a process that is not running. context.S knows this layout.
#pragma once

#include <cstdint>

namespace weft::channels {

struct Context {
  void (*resume)();
  void* stack_pointer;
  std::uint64_t saved[12], saved_floats[12];
  void* stack_limit;  ///< The hart traps if the stack grows below it.
};

/// Saves the caller in `from`, and goes on with `to`.
extern "C" void weft_switch_context(Context* from, const Context* to);
/// The first `resume` of a process. It calls weft_run_process, and ends the chain of frames.
extern "C" void weft_begin_process();
extern "C" [[noreturn]] void weft_run_process();

}  // namespace weft::channels
