// A patch is a list of runs of bytes, each with its offset from some base.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/bytes.hpp"

namespace weft::sim {

struct RunHeader {
  std::uint32_t offset, bytes;
};

inline void append_run(std::vector<std::byte>& patch, std::uint64_t offset,
                       std::span<const std::byte> run) {
  append(patch, bytes_of(RunHeader{static_cast<std::uint32_t>(offset),
                                   static_cast<std::uint32_t>(run.size())}));
  append(patch, run);
}

/// Calls `visit(offset, run)`.
template <class Visit>
void for_each_run(std::span<const std::byte> patch, Visit visit) {
  while (!patch.empty()) {
    const auto header = take<RunHeader>(patch);
    visit(std::uint64_t{header.offset}, patch.first(header.bytes));
    patch = patch.subspan(header.bytes);
  }
}

}  // namespace weft::sim
