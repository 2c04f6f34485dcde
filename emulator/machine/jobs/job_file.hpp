#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "allocation/shared_cube.hpp"
#include "machine/software.hpp"
#include "sim/time.hpp"

namespace weft::machine {

struct Job {
  std::string name;
  std::string place;  ///< Its file and line, for messages.
  Workload workload;
  unsigned dimension = 0;
  sim::Time arrival = 0;
  sim::Time time_limit = sim::end_of_time;  ///< From its start.
};

struct JobFile {
  allocation::Policy policy;
  std::vector<Job> jobs;
};

/// For a hypercube of `dimension`. Throws an InputError that names the line.
JobFile read_job_file(const Path& path, unsigned dimension);

}  // namespace weft::machine
