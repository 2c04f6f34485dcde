// A part of the machine that stops working for a while, or for good.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/time.hpp"

namespace weft::network {

struct Failure {
  enum class Part : std::uint8_t { link, router, node, rail };

  /// Reads "link 3.1 on rail 0 at 2 ms until 5 ms". Throws an InputError.
  static Failure parse(std::string_view text);

  /// "link 3.1 on rail 0 failed at 2 ms"
  std::string describe() const;
  bool stops_node(std::uint32_t node) const { return part == Part::node && number == node; }
  bool holds_at(sim::Time time) const { return at <= time && time < until; }

  Part part = Part::link;
  std::uint32_t number = 0;  ///< Of the router, the node or the rail.
  /// A link is named by its port, or else by the router at its far end.
  std::optional<std::uint32_t> port, far_router;
  std::uint32_t rail = 0;
  sim::Time at = 0, until = sim::never;
  std::string name;  ///< What the user called the part.
};

}  // namespace weft::network
