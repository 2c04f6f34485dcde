// Decides which of a node's processes runs, as a transputer's microcode does: two queues of ready
// processes, a queue of timers, and sleep when there is nothing to do.
#pragma once

#include <weft/channels.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "channels/context.hpp"
#include "messaging/basics.hpp"

namespace weft::channels {

inline constexpr std::uint64_t never = UINT64_MAX;

/// Something that another node brings about, which a process can wait for.
class Awaited {
 public:
  virtual bool has_happened() const = 0;

 protected:
  ~Awaited() = default;
};

struct Process {
  Context context;
  Process* next = nullptr;  ///< In its queue of ready processes.
  Priority priority = Priority::low;
  bool waiting = false, has_timer = false;
  const Body* body = nullptr;
  Process* parent = nullptr;
  std::size_t children = 0;     ///< That have yet to end.
  std::uint64_t slice_end = 0;  ///< 0 if its next turn begins a new time slice.
  std::size_t received_bytes = 0;
  const Awaited* awaited = nullptr;
  std::uint64_t last_timed_out = 0;  ///< When a fair alternation last chose one of its time-outs.
};

class Scheduler {
 public:
  static Scheduler& of_this_node() {
    // Never destroyed, since any process may call `exit`.
    static Scheduler& scheduler = *new Scheduler;
    return scheduler;
  }

  Process& current() const { return *current_; }

  /// Queues a new process.
  void start(Process& process) { ready_[rank(process.priority)].push(process); }
  /// Queues a process if it is waiting.
  void wake(Process& process) {
    if (std::exchange(process.waiting, false)) start(process);
  }

  /// Runs others until the caller is woken.
  void wait();
  /// The same, or until the cycle `deadline` comes, or `awaited` happens.
  void wait(std::uint64_t deadline, const Awaited* awaited = nullptr);
  /// Gives way if the caller has low priority, and either one of high priority is ready or its time
  /// slice is over. Every call that can make a process ready ends with this.
  void offer_processor();
  void yield();

  /// Takes in messages, and wakes the processes that were waiting for them.
  void look_at_network();

 private:
  Scheduler();

  static std::size_t rank(Priority priority) { return static_cast<std::size_t>(priority); }
  bool has_ready(Priority priority) const { return !ready_[rank(priority)].empty(); }
  bool is_idle() const {
    return !has_ready(Priority::high) && !has_ready(Priority::low) && interrupted_ == nullptr;
  }

  void wake_those_due();
  void expire_timers();
  void wake_those_answered();
  /// Until a process is ready.
  void sleep();
  Process& take_next();
  void run_next();

  Process main_;
  Process* current_ = &main_;
  Process* interrupted_ = nullptr;  ///< Gave way to high priority, and resumes before its equals.
  std::array<messaging::List<Process>, 2> ready_;
  std::multimap<std::uint64_t, Process*> timers_;
  std::vector<Process*> listeners_;  ///< Those that wait for another node.
  std::uint64_t slice_cycles_, next_look_ = 0;
};

/// The first cycle at or after `time`.
std::uint64_t cycle_of(Clock::time_point time);

}  // namespace weft::channels
