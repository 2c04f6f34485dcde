// How threads wait for each other. A window may hold only a microsecond of work, which is less than
// std::barrier takes to wake a thread.
#pragma once

#include <sched.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace weft::sim {

/// Returns false if `is_over` takes so long that the caller had better sleep. It never yields: on a
/// loaded host, that would give another program a whole time slice.
template <class Condition>
bool spin_until(const Condition& is_over) {
  using Clock = std::chrono::steady_clock;
  constexpr auto patience = std::chrono::microseconds(200);
  constexpr int looks_per_clock_reading = 64;
  for (const auto end = Clock::now() + patience; Clock::now() < end;) {
    for (int look = 0; look < looks_per_clock_reading; ++look) {
      if (is_over()) return true;
    }
  }
  return false;
}

/// A count that one thread raises and others wait for. They spin, and only then sleep.
class Signal {
 public:
  std::uint32_t value() const { return value_.load(std::memory_order_acquire); }

  void raise() {
    raiser_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    raisers_core_.store(sched_getcpu(), std::memory_order_relaxed);
    value_.store(value() + 1);
    value_.notify_all();
  }

  void await_change(std::uint32_t old) const {
    const auto has_changed = [&] { return value() != old; };
    if (has_changed() || (!shares_core_with_raiser() && spin_until(has_changed))) return;
    value_.wait(old);
  }

 private:
  /// If so, spinning would only keep that thread from running.
  bool shares_core_with_raiser() const {
    return raisers_core_.load(std::memory_order_relaxed) == sched_getcpu() &&
           raiser_.load(std::memory_order_relaxed) != std::this_thread::get_id();
  }

  std::atomic<std::uint32_t> value_ = 0;
  std::atomic<int> raisers_core_ = -1;
  std::atomic<std::thread::id> raiser_;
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
