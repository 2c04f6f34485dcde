// Shares out work that an event loop has begun and need not finish at once.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "sim/host_load.hpp"
#include "sim/threads.hpp"
#include "sim/time.hpp"

namespace weft::sim {

/// Work that moves through emulated time and touches nothing that others do, so that any thread
/// may do it. Its owner lets no event pass the time that it has reached.
class Task {
 public:
  /// Works on `thread` until done, which it returns, or until `should_pause`.
  virtual bool advance(ThreadId thread, const std::function<bool()>& should_pause) noexcept = 0;

  /// `never` once it is done.
  Time reached() const { return reached_.load(std::memory_order_acquire); }

 protected:
  explicit Task(Time start) : reached_(start) {}
  ~Task() = default;

  void publish(Time time) { reached_.store(time, std::memory_order_release); }

 private:
  friend class Crew;

  std::atomic<Time> reached_;
  std::optional<std::list<Task*>::iterator> place_in_queue_;
};

/// The threads that do tasks: workers, which do nothing else, and those of the partitions whenever
/// they would have to wait.
class Crew {
 public:
  explicit Crew(const ThreadPlan& plan);
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// False while the host has no cores to spare.
  bool wants_tasks() { return !heeds_load_ || load_.has_spare_cores(); }
  void submit(Task& task);
  bool has_tasks() const { return unfinished_.load(std::memory_order_acquire) != 0; }

  // These do tasks on the calling thread, which is `self`, while they wait.

  /// Until `task` has passed `time`.
  void await(ThreadId self, Task& task, Time time);
  void finish(ThreadId self, Task& task) { await(self, task, never - 1); }
  void finish_all(ThreadId self);
  /// Gives up, and returns false, when it has had nothing to do for a while.
  bool help_until(ThreadId self, const std::function<bool()>& is_over, Task* preferred = nullptr);

 private:
  void work(ThreadId self);
  void dismiss_workers();
  std::unique_lock<std::mutex> lock();
  void enqueue(Task& task);
  Task* take(Task* preferred);
  bool idle_until(const std::function<bool()>& is_over);

  const bool heeds_load_;
  LoadMonitor load_;
  std::mutex mutex_;
  std::condition_variable work_queued_;
  std::list<Task*> queue_;
  std::atomic<std::uint32_t> queued_ = 0, unfinished_ = 0;
  std::atomic<std::uint32_t> spinning_ = 0, sleeping_ = 0;  ///< Threads that want a task.
  std::atomic<bool> closing_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace weft::sim
