// One program on several machines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "machine/machine.hpp"

namespace weft::machine {

/// One run of a study.
struct Case {
  std::vector<std::pair<std::string, std::string>> varied;  ///< The same keys in every case.
  Description description;
  Result result = {};
  std::string output_tail = {};  ///< The end of what the program wrote.

  /// If the study was interrupted before, the result has nothing but its status.
  bool has_started() const { return result.nodes != 0; }
};

/// A case for each combination of `variations`, which are "KEY=A,B,C". Besides the machine file's
/// keys, KEY may be `nodes` or `machine`. Throws an InputError if any case is no valid machine.
std::vector<Case> plan_study(const MachineChoice& base, const std::vector<std::string>& variations,
                             const Home& home);

/// Every file that the cases are made from. Throws an InputError.
std::vector<Path> input_files(const std::vector<Case>& cases, const Workload& workload,
                              const Home& home);

/// Runs the cases, `workers` at a time. Each reads the same input. They change files one after
/// another, in order. `keep_going` is told how many have finished, from any thread but one at a
/// time.
void run_study(std::vector<Case>& cases, const Workload& workload, const Home& home,
               const RunOptions& options, std::uint32_t workers,
               const std::function<bool(std::size_t)>& keep_going);

}  // namespace weft::machine
