#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/service.h"

namespace weft::host {

struct Fault {
  int signal;  ///< That Linux would have sent.
  std::string message;
};

int signal_of_trap(std::uint64_t cause);

/// Puts a WEFT_TRAPPED or WEFT_KILLED call into words.
Fault describe_fault(const weft_service_call& call, std::string_view explanation);

}  // namespace weft::host
