#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "debugger/log.hpp"
#include "host/gdb/server.hpp"
#include "machine/machine.hpp"

namespace weft::debugger {
class Session;
}

namespace weft::cli {

/// --gdb, and --log with its companions.
struct DebugOptions {
  std::optional<std::uint16_t> gdb_port;
  std::optional<std::string> log, log_nodes;
  std::optional<sim::Time> log_from, log_until;
  std::optional<Path> log_file;

  std::vector<Option> options();
};

/// A machine that runs plainly, with a log, or under GDB, as the options say.
class Runner {
 public:
  Runner(const DebugOptions& debug, machine::Description description,
         const machine::Workload& workload, const machine::Home& home, machine::RunOptions options);
  ~Runner();

  /// Under GDB, it lasts only until `run`.
  machine::Machine& machine();
  /// `in_use` is as for an OutputFile.
  machine::Result run(std::vector<Path>& in_use, const host::gdb::Operator& user);

 private:
  void write_log(std::string_view line);

  const DebugOptions& debug_;
  std::optional<OutputFile> log_file_;
  debugger::Log log_{[this](std::string_view line) { write_log(line); }};
  std::optional<machine::Machine> machine_;
  std::unique_ptr<debugger::Session> session_;
};

}  // namespace weft::cli
