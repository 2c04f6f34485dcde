#include "cli/program_options.hpp"

#include "sim/names.hpp"

namespace weft::cli {

std::vector<Option> run_options(machine::RunOptions& run) {
  return {
      {"--engine", "jit|interpreter",
       "How instructions are executed; the results do not depend on it",
       [&run](const std::string& name) {
         run.engine =
             static_cast<cpu::EngineKind>(sim::find_name("engine", name, {"jit", "interpreter"}));
       }},
      quantity_option<sim::Time>("--time-limit", "TIME", run.time_limit, sim::Unit::picoseconds,
                                 {1, sim::end_of_time}, "Stop at this emulated time, as in 2s"),
      quantity_option<std::uint32_t>(
          "--partitions", "N", run.partitions, sim::Unit::count, {1, 256},
          "Threads that own a part of the machine; the results do not depend on it"),
      {"--dir", "PATH", "Let the program use this directory too",
       [&run](const std::string& path) { run.surroundings.directories.emplace_back(path); }, true},
  };
}

std::vector<Option> ProgramOptions::options() {
  std::vector<Option> all = run_options(run);
  all.insert(
      all.end(),
      {
          list_option("--env", "NAME=VALUE", workload.environment,
                      "Add to the program's environment"),
          list_option("--place", "NODES=PROGRAM", workload.placements,
                      "Run another program on these nodes, as in 0,4-7=./other"),
          flag("--bare", workload.bare, "Run the program in machine mode, with no kernel"),
          text_option("--kernel", "ELF", workload.kernel, "Replace the node kernel"),
          text_option("--firmware", "ELF", workload.firmware, "Replace the coprocessor's firmware"),
      });
  return all;
}

void ProgramOptions::take_operands(const std::vector<std::string>& operands) {
  workload.program = operands.front();
  workload.arguments.assign(operands.begin() + 1, operands.end());
}

}  // namespace weft::cli
