#include "sim/fiber.hpp"

#include <algorithm>
#include <boost/fiber/context.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>
#include <memory>
#include <utility>

#include "sim/prefetch.hpp"

#ifdef WEFT_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace weft::sim {
namespace {

using boost::fibers::context;

#ifdef WEFT_THREAD_SANITIZER
/// Tells the sanitizer that the other of a fiber and its caller is about to run.
void announce_switch(void*& other) {
  void* next = std::exchange(other, __tsan_get_current_fiber());
  __tsan_switch_to_fiber(next != nullptr ? next : __tsan_create_fiber(0), 0);
}
#else
void announce_switch(void*& /*other*/) {}
#endif

/// Hands Boost a stack that someone else owns.
struct BorrowedStack {
  std::span<std::byte> stack;

  boost::context::stack_context allocate() const {
    boost::context::stack_context result;
    result.size = stack.size();
    result.sp = stack.data() + stack.size();
    return result;
  }
  void deallocate(boost::context::stack_context& /*stack*/) const {}
};

}  // namespace

Fiber::Fiber(std::span<std::byte> stack, std::function<void()> body)
    : stack_(stack), body_(std::move(body)) {}

Fiber::~Fiber() {
  if (self_ == nullptr) return;
  finishing_ = true;
  announce_switch(sanitizer_peer_);
  self_->resume(context::active());  // Queues the caller, to run when the fiber has ended.
  // Lets Boost's dispatcher release the ended fiber, whose control block is on the borrowed stack.
  boost::this_fiber::yield();
}

void Fiber::resume() {
  if (self_ == nullptr) start();
  announce_switch(sanitizer_peer_);
  self_->resume();
}

void Fiber::prefetch() const {
  // The switch itself goes a little deeper. Boost's control block is above the oldest frame.
  constexpr std::size_t below = 256, control_bytes = 192, most_bytes = 2048;
  if (suspended_at_ == nullptr) return;
  const auto used =
      static_cast<std::size_t>(reinterpret_cast<const std::byte*>(self_) - suspended_at_);
  sim::prefetch(self_, control_bytes);
  sim::prefetch(suspended_at_ - below, below + std::min(used, most_bytes));
}

void Fiber::suspend() {
  suspended_at_ = static_cast<const std::byte*>(__builtin_frame_address(0));
  announce_switch(sanitizer_peer_);
  caller_->resume();
}

void Fiber::start() {
  caller_ = context::active();
  boost::fibers::fiber(
      boost::fibers::launch::dispatch, std::allocator_arg, BorrowedStack{stack_},
      [this] {
        self_ = context::active();
        self_->suspend();  // Launching queued the caller; this takes it off the queue again.
        body_();
        announce_switch(sanitizer_peer_);
      })
      .detach();
}

}  // namespace weft::sim
