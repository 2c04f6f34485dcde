#pragma once

#include <weft/service.h>

#include <cstdint>
#include <string_view>

namespace weft::machine_mode {

/// Tells the host why the run must end, and stops this hart.
[[noreturn]] void end_run(weft_service how, std::string_view explanation, std::uint64_t a,
                          std::uint64_t b = 0, std::uint64_t c = 0);

inline constexpr std::uint64_t abort_signal = 6;

}  // namespace weft::machine_mode
