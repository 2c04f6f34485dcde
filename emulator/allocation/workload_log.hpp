// The Standard Workload Format of the Parallel Workloads Archive.
#pragma once

#include <cstdint>
#include <filesystem>

#include "allocation/load.hpp"

namespace weft::allocation {

struct WorkloadLog {
  Load load;
  /// Records with no submit time, run time or size, and those of part of a job.
  std::uint64_t skipped = 0;
};

/// For a machine of `dimension`. Sizes are rounded up to powers of two. Throws an InputError that
/// names the line.
WorkloadLog read_workload_log(const std::filesystem::path& path, unsigned dimension);

}  // namespace weft::allocation
