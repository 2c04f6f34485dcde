#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "host/gdb/target.hpp"
#include "node/node.hpp"

namespace weft::debugger {

using host::gdb::Point;

/// Breakpoints and watchpoints. They live outside the nodes' memory, so programs cannot see them.
class Points {
 public:
  void set(const Point& point, bool present);

  std::optional<Point> breakpoint_at(cpu::Address pc) const;
  /// The watchpoint that the hart's next instruction will set off, at the address that does it.
  std::optional<Point> next_access(const node::Node& node, const cpu::Hart& hart) const;
  std::optional<Point> watching(cpu::Address address, std::uint64_t bytes, bool reads,
                                bool writes) const;

 private:
  std::unordered_map<cpu::Address, Point> breakpoints_;
  std::vector<Point> watchpoints_;
};

}  // namespace weft::debugger
