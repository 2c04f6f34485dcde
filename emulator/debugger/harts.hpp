// Small questions about a hart, which the log and the debugger both ask.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>

#include "node/node.hpp"

namespace weft::debugger {

inline std::string hart_name(std::uint32_t node, unsigned hart) {
  return fmt::format("node {}{}", node, hart == 0 ? "" : " coprocessor");
}

/// The instruction at `pc`, or nothing if that is outside memory.
inline std::optional<std::uint32_t> encoding_at(const node::Node& node, cpu::Address pc) {
  const auto half = node.memory().peek<std::uint16_t>(pc);
  if (!half || isa::length_of(*half) == 2) return half;
  return node.memory().peek<std::uint32_t>(pc);
}

}  // namespace weft::debugger
