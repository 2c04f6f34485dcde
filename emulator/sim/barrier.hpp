#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

namespace weft::sim {

/// A thread barrier that spins, then yields, and only then sleeps. A window may hold only a
/// microsecond of work, which is less than std::barrier takes to wake a thread.
class Barrier {
 public:
  explicit Barrier(std::uint32_t threads) : threads_(threads) {}

  void arrive_and_wait() {
    if (threads_ == 1) return;
    const std::uint32_t round = round_.load(std::memory_order_relaxed);
    if (arrived_.fetch_add(1, std::memory_order_acq_rel) + 1 == threads_) {
      arrived_.store(0, std::memory_order_relaxed);
      round_.store(round + 1);
      round_.notify_all();
      return;
    }
    for (int attempt = 0; attempt < spins + yields; ++attempt) {
      if (round_.load(std::memory_order_acquire) != round) return;
      if (attempt >= spins) std::this_thread::yield();  // The others may be waiting for this core.
    }
    round_.wait(round);
  }

 private:
  static constexpr int spins = 2'000, yields = 2'000;

  std::uint32_t threads_;
  std::atomic<std::uint32_t> arrived_ = 0;
  std::atomic<std::uint32_t> round_ = 0;
};

}  // namespace weft::sim
