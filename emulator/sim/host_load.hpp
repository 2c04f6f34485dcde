// What other programs leave of the host's cores.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

namespace weft::sim {

/// The cores that this process may use.
std::uint32_t usable_cores();
/// Those of them that nothing else is using, and at least one. It takes a millisecond to find out.
std::uint32_t free_cores();

/// Checks that the threads of this process together do more work than one thread could. Any thread
/// may call it.
class LoadMonitor {
 public:
  using Duration = std::chrono::nanoseconds;

  /// `partitions` of the host's running threads are this process's, even while workers rest.
  explicit LoadMonitor(std::uint32_t partitions);

  /// Once the threads have fallen behind, it is false for many times as long as they lost, and then
  /// until a core is idle.
  bool has_spare_cores();
  /// CPU time that did no work.
  void note_spinning(Duration time) { spun_.fetch_add(time.count(), std::memory_order_relaxed); }

 private:
  bool finds_idle_core() const;

  std::uint32_t partitions_;
  std::atomic<Duration::rep> spun_ = 0;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point reviewed_at_, rests_until_;
  bool is_resting_ = true;
  Duration worked_{};  ///< By the last review.
  Duration lead_{};    ///< Over one thread on a core of its own.
};

}  // namespace weft::sim
