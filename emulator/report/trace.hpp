// A trace of a run in the JSON Trace Event Format, which Perfetto reads. Each node is a process,
// and its harts and the channels of its interfaces are threads.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "machine/machine.hpp"

namespace weft::report {

class Trace {
 public:
  /// Takes the text, piece by piece, while the machine runs. It may throw.
  using Sink = std::function<void(std::string_view)>;

  /// Observes `machine`, which has not yet run.
  Trace(machine::Machine& machine, Sink sink);
  ~Trace();

  /// Whether the sink has thrown. Ask only while the machine is paused.
  bool failed() const { return failure_ != nullptr; }
  /// After the run. Throws what the sink threw.
  void finish();

 private:
  class Share;

  void write(std::string_view text) noexcept;

  Sink sink_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::vector<std::unique_ptr<Share>> shares_;  ///< One a partition.
};

}  // namespace weft::report
