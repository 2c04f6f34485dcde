#pragma once

#include "kernel/calls.hpp"

namespace weft::library {

template <class... Arguments>
long call_kernel(kernel::Call call, Arguments... arguments) {
  const long values[4] = {(long)arguments...};
  register long a0 asm("a0") = values[0];
  register long a1 asm("a1") = values[1];
  register long a2 asm("a2") = values[2];
  register long a7 asm("a7") = call;
  if constexpr (sizeof...(arguments) < 4) {
    asm volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  } else {
    register long a3 asm("a3") = values[3];
    asm volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a7) : "memory");
  }
  return a0;
}

}  // namespace weft::library
