#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cstdint>
#include <string_view>

#include "sim/error.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {

/// Throws an InputError if the host has less than `bytes`, which `users` need from the start.
inline void require_host_memory(std::uint64_t bytes, std::string_view users) {
  const auto available =
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (bytes <= available) return;
  throw InputError(
      fmt::format("{} need about {} of host memory from the start, but the host has {}", users,
                  format_rounded(bytes, Unit::bytes), format_rounded(available, Unit::bytes)));
}

}  // namespace weft::sim
