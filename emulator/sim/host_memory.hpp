#pragma once

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "sim/error.hpp"
#include "sim/quantity.hpp"

namespace weft::sim {

/// Throws an InputError if the host has less than `bytes`, which `users` need from the start.
inline void require_host_memory(std::uint64_t bytes, std::string_view users) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  const auto available = std::min<std::uint64_t>(
      limit.rlim_cur, static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  if (bytes <= available) return;
  throw InputError(fmt::format("{} need at least {} of host memory, but weft can have {}", users,
                               format_rounded(bytes, Unit::bytes),
                               format_rounded(available, Unit::bytes)));
}

}  // namespace weft::sim
