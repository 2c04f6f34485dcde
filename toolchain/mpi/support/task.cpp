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
  if (steps >= std::size(free_frames)) return deallocate(frame);
  free_frames[steps] = new (frame) FreeFrame{free_frames[steps]};
}

bool Completion::await_suspend(std::coroutine_handle<> coroutine) {
  coroutine_ = coroutine;
  return messaging::watch(const_cast<messaging::Request&>(*request_), *this);
}

void Completion::resume_some() {
  if (!ready_) {
    for (Watcher* latest = messaging::alerts.take_all(); latest;) {
      Watcher* watcher = std::exchange(latest, latest->next);
      watcher->next = std::exchange(ready_, watcher);
    }
  }
  while (ready_) static_cast<Completion*>(std::exchange(ready_, ready_->next))->coroutine_.resume();
}

Task join(Array<Task>& tasks) {
  for (const Task& task : tasks) co_await task;
  tasks.clear();
}

}  // namespace weft::mpi
