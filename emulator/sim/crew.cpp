#include "sim/crew.hpp"

#include <chrono>

#include "sim/barrier.hpp"

namespace weft::sim {
namespace {

/// Leaves the core to a thread that has a task but is not running.
void nap() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

}  // namespace

Crew::Crew(const ThreadPlan& plan) : heeds_load_(plan.heeds_load), load_(plan.partitions) {
  try {
    for (ThreadId thread = plan.partitions; thread < plan.threads; ++thread)
      workers_.emplace_back([this, thread] { work(thread); });
  } catch (...) {
    dismiss_workers();
    throw;
  }
}

Crew::~Crew() { dismiss_workers(); }

void Crew::dismiss_workers() {
  const auto held = lock();
  closing_ = true;
  work_queued_.notify_all();
}

void Crew::submit(Task& task) {
  ++unfinished_;
  enqueue(task);
}

void Crew::await(ThreadId self, Task& task, Time time) {
  const auto has_passed = [&] { return task.reached() > time; };
  for (Time before = task.reached(); !help_until(self, has_passed, &task);
       before = task.reached()) {
    if (task.reached() == before) nap();
  }
}

void Crew::finish_all(ThreadId self) {
  while (!help_until(self, [this] { return !has_tasks(); })) nap();
}

bool Crew::help_until(ThreadId self, const std::function<bool()>& is_over, Task* preferred) {
  // A task keeps its memory in this core's cache, so it is put down only for an idle thread.
  const auto should_pause = [&] { return spinning_ + sleeping_ > queued_ && is_over(); };
  while (!is_over()) {
    Task* task = take(preferred);
    if (task == nullptr) {
      if (!idle_until(is_over)) return false;
    } else if (task->advance(self, should_pause)) {
      task->publish(never);
      --unfinished_;
    } else {
      enqueue(*task);
    }
  }
  return true;
}

void Crew::work(ThreadId self) {
  while (!help_until(self, [this] { return closing_.load(); })) {
    auto held = lock();
    ++sleeping_;
    work_queued_.wait(held, [this] { return closing_ || !queue_.empty(); });
    --sleeping_;
  }
}

// The lock is held for far less time than a sleep would take.
std::unique_lock<std::mutex> Crew::lock() {
  std::unique_lock held(mutex_, std::try_to_lock);
  if (!held && !spin_until([&] { return held.try_lock(); })) held.lock();
  return held;
}

void Crew::enqueue(Task& task) {
  {
    const auto held = lock();
    task.place_in_queue_ = queue_.insert(queue_.end(), &task);
    ++queued_;
  }
  if (sleeping_ != 0 && queued_ > spinning_) work_queued_.notify_one();
}

Task* Crew::take(Task* preferred) {
  if (queued_ == 0) return nullptr;
  const auto held = lock();
  if (queue_.empty()) return nullptr;
  const auto place =
      preferred != nullptr ? preferred->place_in_queue_.value_or(queue_.begin()) : queue_.begin();
  Task* task = *place;
  task->place_in_queue_.reset();
  queue_.erase(place);
  --queued_;
  return task;
}

bool Crew::idle_until(const std::function<bool()>& is_over) {
  const auto start = std::chrono::steady_clock::now();
  ++spinning_;
  const bool has_news = spin_until([&] { return queued_ != 0 || is_over(); });
  --spinning_;
  load_.note_spinning(std::chrono::steady_clock::now() - start);
  return has_news;
}

}  // namespace weft::sim
