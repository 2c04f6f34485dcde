#include "mpi/support/task.hpp"

namespace weft::mpi {
namespace {

struct FreeFrame {
  FreeFrame* next;
};
constexpr std::size_t frame_step = 128;
constinit FreeFrame* free_frames[16]{};  // By size, in steps.

}  // namespace

void* Promise::operator new(std::size_t bytes) {
  const std::size_t steps = bytes / frame_step;
  if (steps >= std::size(free_frames) || !free_frames[steps]) {
    return allocate((steps + 1) * frame_step);
  }
  return std::exchange(free_frames[steps], free_frames[steps]->next);
}

void Promise::operator delete(void* frame, std::size_t bytes) {
  const std::size_t steps = bytes / frame_step;
  if (steps >= std::size(free_frames)) return std::free(frame);
  free_frames[steps] = new (frame) FreeFrame{free_frames[steps]};
}

void Completion::Queue::push(Completion& item) {
  item.next_ = nullptr;
  (first ? last->next_ : first) = &item;
  last = &item;
}

void Completion::await_suspend(std::coroutine_handle<> coroutine) {
  coroutine_ = coroutine;
  waiting_.push(*this);
}

bool Completion::resume_some() {
  // Sorting comes first, because a coroutine that runs may wait, and so come back here.
  for (Completion* next = std::exchange(waiting_.first, nullptr); next;) {
    Completion& item = *std::exchange(next, next->next_);
    (item.request_->done() ? ready_ : waiting_).push(item);
  }
  if (!ready_.first) return false;
  while (ready_.first) std::exchange(ready_.first, ready_.first->next_)->coroutine_.resume();
  return true;
}

Task join(Array<Task>& tasks) {
  for (const Task& task : tasks) co_await task;
  tasks.clear();
}

}  // namespace weft::mpi
