#pragma once

#include <atomic>
#include <cstdint>

namespace weft::sim {

/// A thread barrier that spins before it sleeps. A window may hold only a microsecond of work,
/// which is less than std::barrier takes to wake a thread.
class Barrier {
 public:
  explicit Barrier(std::uint32_t threads) : threads_(threads) {}

  void arrive_and_wait() {
    const std::uint32_t round = round_.load(std::memory_order_relaxed);
    if (arrived_.fetch_add(1, std::memory_order_acq_rel) + 1 == threads_) {
      arrived_.store(0, std::memory_order_relaxed);
      round_.store(round + 1);
      round_.notify_all();
      return;
    }
    for (int spin = 0; spin < patience; ++spin) {
      if (round_.load(std::memory_order_acquire) != round) return;
    }
    round_.wait(round);
  }

 private:
  static constexpr int patience = 50'000;

  std::uint32_t threads_;
  std::atomic<std::uint32_t> arrived_ = 0;
  std::atomic<std::uint32_t> round_ = 0;
};

}  // namespace weft::sim
