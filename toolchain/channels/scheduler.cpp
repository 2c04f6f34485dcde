#include "channels/scheduler.hpp"

#include "messaging/messaging.hpp"

namespace weft::channels {
namespace {

/// A transputer's: 5,120 cycles of its 5 MHz input clock.
constexpr std::chrono::microseconds time_slice{1024};
/// While processes keep the node busy, it looks at the network no more often than this.
constexpr std::uint64_t cycles_between_looks = 1000;

}  // namespace

Scheduler::Scheduler() : slice_cycles_(cycle_of(Clock::time_point(time_slice))) {
  main_.slice_end = weft_clock() + slice_cycles_;
}

void Scheduler::wait() {
  current_->waiting = true;
  current_->slice_end = 0;
  wake_those_due();
  run_next();
}

void Scheduler::wait(std::uint64_t deadline, const Awaited* awaited) {
  Process& self = *current_;
  self.awaited = awaited;
  if (awaited != nullptr) listeners_.push_back(&self);
  self.has_timer = deadline != never;
  const auto timer = self.has_timer ? timers_.emplace(deadline, &self) : timers_.end();
  wait();
  if (self.has_timer) timers_.erase(timer);
  if (self.awaited != nullptr) std::erase(listeners_, &self);
}

void Scheduler::offer_processor() {
  Process& self = *current_;
  if (self.priority == Priority::high) return;
  wake_those_due();
  if (weft_clock() >= self.slice_end) return yield();
  if (!has_ready(Priority::high)) return;
  interrupted_ = &self;
  run_next();
}

void Scheduler::yield() {
  wake_those_due();
  current_->slice_end = 0;
  start(*current_);
  run_next();
}

void Scheduler::look_at_network() {
  {
    const messaging::Communicating communicating;
    messaging::poll();
  }
  wake_those_answered();
}

inline void Scheduler::wake_those_due() {
  if (!timers_.empty()) expire_timers();
  if (!listeners_.empty() && weft_clock() >= next_look_) look_at_network();
}

void Scheduler::expire_timers() {
  while (!timers_.empty() && timers_.begin()->first <= weft_clock()) {
    Process& sleeper = *timers_.begin()->second;
    timers_.erase(timers_.begin());
    sleeper.has_timer = false;
    wake(sleeper);
  }
}

void Scheduler::wake_those_answered() {
  std::erase_if(listeners_, [this](Process* listener) {
    if (listener->waiting && !listener->awaited->has_happened()) return false;
    listener->awaited = nullptr;
    wake(*listener);
    return true;
  });
  next_look_ = weft_clock() + cycles_between_looks;
}

void Scheduler::sleep() {
  // It looks before it sleeps, since a call to another library may have taken in the news.
  for (wake_those_answered(); is_idle(); wake_those_answered()) {
    const messaging::Communicating communicating;
    messaging::wait_for_progress(timers_.empty() ? never : timers_.begin()->first);
    expire_timers();
  }
}

inline Process& Scheduler::take_next() {
  if (has_ready(Priority::high)) return ready_[rank(Priority::high)].pop();
  if (interrupted_ != nullptr) return *std::exchange(interrupted_, nullptr);
  return ready_[rank(Priority::low)].pop();
}

void Scheduler::run_next() {
  Process& self = *current_;
  if (is_idle()) sleep();
  current_ = &take_next();
  if (current_->slice_end == 0) current_->slice_end = weft_clock() + slice_cycles_;
  if (current_ != &self) weft_switch_context(&self.context, &current_->context);
}

}  // namespace weft::channels
