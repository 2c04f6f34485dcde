// How many threads a run has, and what they do.
#pragma once

#include <cstdint>
#include <optional>

namespace weft::sim {

class Cluster;

/// A process numbers its threads from 0, those of its partitions first.
using ThreadId = std::uint32_t;

/// For each process. The threads that have no partition are workers.
struct ThreadPlan {
  std::uint32_t partitions = 1;
  std::uint32_t threads = partitions;
  bool heeds_load = false;  ///< Whether to share tasks out only while the host has cores to spare.
};

/// What the user has asked for.
struct ThreadRequest {
  std::optional<std::uint32_t> threads = {}, partitions = {};
};

/// `has_tasks` says whether workers would have anything to do.
ThreadPlan plan_threads(ThreadRequest asked, std::uint32_t nodes, bool has_tasks,
                        const Cluster& cluster);

}  // namespace weft::sim
