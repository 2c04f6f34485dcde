// How threads wait for each other. A window may hold only a microsecond of work, which is less than
// std::barrier takes to wake a thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

namespace weft::sim {

/// A count that one thread raises and others wait for. They spin, then yield, and only then sleep.
class Signal {
 public:
  std::uint32_t value() const { return value_.load(std::memory_order_relaxed); }

  void raise() {
    value_.store(value() + 1);
    value_.notify_all();
  }

  void await_change(std::uint32_t old) const {
    constexpr int spins = 4'000, yields = 2'000;
    for (int attempt = 0; attempt < spins + yields; ++attempt) {
      if (value_.load(std::memory_order_acquire) != old) return;
      if (attempt >= spins) std::this_thread::yield();  // The others may be waiting for this core.
    }
    value_.wait(old);
  }

 private:
  std::atomic<std::uint32_t> value_ = 0;
};

class Barrier {
 public:
  explicit Barrier(std::uint32_t threads) : threads_(threads) {}

  void arrive_and_wait() {
    if (threads_ == 1) return;
    const std::uint32_t round = round_.value();
    if (arrived_.fetch_add(1, std::memory_order_acq_rel) + 1 != threads_)
      return round_.await_change(round);
    arrived_.store(0, std::memory_order_relaxed);
    round_.raise();
  }

 private:
  std::uint32_t threads_;
  std::atomic<std::uint32_t> arrived_ = 0;
  Signal round_;
};

}  // namespace weft::sim
