#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace weft::debugger {

/// Lets the machine's thread and the debugger's take turns. All that they share belongs to
/// whichever has the turn. The machine has it first.
class Turns {
 public:
  enum class Side { machine, debugger };

  void give(Side side) {
    const std::lock_guard lock(mutex_);
    side_ = side;
    changed_.notify_one();
  }

  /// Calls `meanwhile` many times a second.
  void await(
      Side side, const std::function<void()>& meanwhile = [] {}) {
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, std::chrono::milliseconds(20), [&] { return side_ == side; }))
      meanwhile();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Side side_ = Side::machine;
};

}  // namespace weft::debugger
