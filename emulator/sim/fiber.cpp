#include "sim/fiber.hpp"

#include <boost/fiber/context.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>
#include <memory>
#include <utility>

namespace weft::sim {
namespace {

using boost::fibers::context;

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
  self_->resume(context::active());  // Queues the caller, to run when the fiber has ended.
  // Lets Boost's dispatcher release the ended fiber, whose control block is on the borrowed stack.
  boost::this_fiber::yield();
}

void Fiber::resume() {
  if (self_ == nullptr) start();
  self_->resume();
}

void Fiber::suspend() { caller_->resume(); }

void Fiber::start() {
  caller_ = context::active();
  boost::fibers::fiber(
      boost::fibers::launch::dispatch, std::allocator_arg, BorrowedStack{stack_},
      [this] {
        self_ = context::active();
        self_->suspend();  // Launching queued the caller; this takes it off the queue again.
        body_();
      })
      .detach();
}

}  // namespace weft::sim
