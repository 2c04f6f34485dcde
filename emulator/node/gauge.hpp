#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::node {

/// How much one of a node's hardware queues holds, for people who are looking for a bug.
struct Gauge {
  std::string name;
  std::uint64_t level;
  bool is_backlog;  ///< It counts work that should move on, and not room or work done.
};

using Gauges = std::vector<Gauge>;

}  // namespace weft::node
