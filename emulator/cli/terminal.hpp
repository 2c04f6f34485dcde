// The user's terminal during a run.
#pragma once

#include <chrono>
#include <string>

namespace weft::cli {

/// A line on standard error that is rewritten in place. It shows only on a terminal, and only once
/// the work has taken a second.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine() { clear(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const std::string& text);
  /// Before anything else is written.
  void clear();

 private:
  std::chrono::steady_clock::time_point start_;
  bool on_terminal_, showing_ = false;
};

}  // namespace weft::cli
