// What a run of jobs gave. All but `host` repeats exactly.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "allocation/subcube.hpp"
#include "machine/result.hpp"

namespace weft::machine {

struct JobResult {
  std::string name;
  unsigned dimension = 0;
  sim::Time arrival = 0;
  allocation::Grant place;  ///< None if the run was cut short before the job could start.
  sim::Time start = 0;
  /// `time` is when it ended. Of the counts, it has instructions and messages.
  Result result;
  std::string output, errors;  ///< Its standard streams, up to `most_output_bytes` each.

  static constexpr std::size_t most_output_bytes = 16 << 20;
};

struct JobsResult {
  std::string strategy;
  unsigned dimension = 0;
  std::uint32_t working_nodes = 0;
  sim::Time time = 0;
  int exit_status = 0;  ///< That of the first job in the file that has one.
  std::vector<JobResult> jobs;
  HostFigures host;
};

}  // namespace weft::machine
