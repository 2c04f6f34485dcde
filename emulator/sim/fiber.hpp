#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace boost::fibers {
class context;
}

namespace weft::sim {

/// A Boost.Fiber that events resume directly. The event queue is the scheduler, so Boost's own
/// ready queue is used only to start and end one. It lives and dies on one thread.
class Fiber {
 public:
  /// `body` starts, on `stack`, at the first `resume`. Once `finishing`, it must return without
  /// suspending again; and it must not return before.
  Fiber(std::span<std::byte> stack, std::function<void()> body);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// From outside: runs the fiber until it suspends.
  void resume();
  /// From inside: goes back to the caller of `resume`.
  void suspend();

  /// Asks the host's caches for the part of the stack that is in use.
  void prefetch() const;

  bool finishing() const { return finishing_; }

 private:
  void start();

  boost::fibers::context* self_ = nullptr;
  boost::fibers::context* caller_ = nullptr;
  const std::byte* suspended_at_ = nullptr;
  bool finishing_ = false;
  void* sanitizer_peer_ = nullptr;
  std::span<std::byte> stack_;
  std::function<void()> body_;
};

}  // namespace weft::sim
