#pragma once

#include <coroutine>
#include <cstdint>

#include "messaging/basics.hpp"

namespace weft::mpi {

/// What an origin knows of a rank that it accesses in the current epoch. Orders wait here for the
/// rank's permission and for its answers to earlier ones, so that no call has to.
class Target {
 public:
  enum class Lock : std::uint8_t { none, unchecked, asked };

  int rank = 0;
  Lock lock = Lock::none;
  std::uint16_t orders_made = 0;
  int unfinished = 0;  ///< Orders, and requests for permission.

  /// Awaited by an order before it is sent. Turns come in the order in which they were awaited.
  class Turn {
   public:
    /// If it goes `alone`, no later order is sent until this one has its answer.
    Turn(Target& target, bool alone) : target_(target), alone_(alone) {}

    bool await_ready() const { return target_.waiting_.empty() && target_.admit(alone_); }
    void await_suspend(std::coroutine_handle<> order) {
      order_ = order;
      target_.waiting_.push(*this);
    }
    void await_resume() const {}

    Turn* next = nullptr;

   private:
    friend Target;
    Target& target_;
    bool alone_;
    std::coroutine_handle<> order_;
  };

  bool has_waiting() const { return !waiting_.empty(); }

  /// No order is sent between these two.
  void close() { is_closed_ = true; }
  void open();

  /// An order that had its turn has been answered.
  void end_turn(bool alone);

 private:
  bool admit(bool alone);
  void admit_waiting();

  messaging::List<Turn> waiting_;
  int unanswered_ = 0;
  bool is_closed_ = false, is_admitting_ = false;
};

}  // namespace weft::mpi
