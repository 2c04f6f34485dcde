// Puts requests to a strategy, and measures how well and how fast it serves them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "allocation/load.hpp"
#include "allocation/script.hpp"
#include "allocation/shared_cube.hpp"

namespace weft::allocation {

/// In seconds.
struct QueueResult {
  std::optional<double> mean_wait, longest_wait;  ///< None if no job started.
  double total_time = 0;                          ///< From the first arrival to the last release.
};

/// The host's time in the allocator, in nanoseconds. Nothing else in an outcome depends on the
/// host.
struct Speed {
  std::optional<double> mean_request;  ///< With its refused tries and its release.
  std::optional<double> worst_allocation, worst_release;
};

/// A figure is absent if there was nothing to measure it on.
struct Outcome {
  std::string strategy;
  std::uint64_t requests = 0;
  std::uint64_t refusals = 0;  ///< Requests that found no room at their first try.
  std::uint64_t rejected = 0;  ///< Those that failed nodes leave no room for, ever.
  std::uint64_t migrations = 0, migrated_nodes = 0;
  /// The share of the working nodes in use: over time or, for a script, over its lines.
  std::optional<double> utilisation;
  /// By what share the largest free subcube falls short of what the free nodes could form.
  std::optional<double> fragmentation;
  /// The share of the free subcubes, of the dimension asked for, that the strategy can see.
  std::optional<double> recognised;
  Speed speed;
  std::optional<QueueResult> queue;          ///< Not for a script.
  std::optional<std::vector<Grant>> grants;  ///< For a script: one for each request.
};

/// Requests are collected until there are `batch` of them, and join the queue largest first.
Outcome run_load(const Load& load, const Policy& policy, std::uint32_t batch);

/// Up to `batch` requests in a row are placed largest first. None waits.
Outcome run_script(const Script& script, const Policy& policy, std::uint32_t batch);

}  // namespace weft::allocation
