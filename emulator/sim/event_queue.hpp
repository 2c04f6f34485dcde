#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "sim/time.hpp"

namespace weft::sim {

/// Something that an event can be addressed to.
class Handler {
 public:
  virtual void handle(std::uint64_t data) = 0;
  /// The event is about to come. It may ask the host's caches for memory, and does nothing else.
  virtual void prefetch(std::uint64_t /*data*/) {}

 protected:
  ~Handler() = default;
};

/// A handler that calls one member function of its owner.
template <class Owner, void (Owner::*Method)(std::uint64_t),
          void (Owner::*Prefetch)(std::uint64_t) const = nullptr>
class MethodHandler final : public Handler {
 public:
  explicit MethodHandler(Owner& owner) : owner_(owner) {}
  void handle(std::uint64_t data) override { (owner_.*Method)(data); }
  void prefetch(std::uint64_t data) override {
    if constexpr (Prefetch != nullptr) (owner_.*Prefetch)(data);
  }

 private:
  Owner& owner_;
};

struct Event {
  Time time;
  std::uint64_t order;  ///< Breaks ties: the sender, then the sender's sequence number.
  Handler* handler;
  std::uint64_t data;

  bool before(const Event& other) const {
    return time != other.time ? time < other.time : order < other.order;
  }
};

/// Events in order of (time, order). Times never go backwards, so this is a radix queue: an event
/// sits in a bucket chosen by the highest digit in which its time differs from the present, and
/// moves down at most once a digit. Only simultaneous events, and buckets of a few, are ever
/// sorted.
class EventQueue {
 public:
  /// `event.time` is not before that of the last event popped.
  [[gnu::always_inline]] void push(const Event& event) {
    next_time_ = std::min(next_time_, event.time);
    event.time > present_ ? file(event) : push_late(event);
  }
  /// The earliest event. The queue is not empty.
  Event pop();
  /// The time of the earliest event, or `never`.
  Time next_time() const { return next_time_; }
  /// Events that are known to come next, if no earlier are pushed. The first is last.
  std::span<const Event> upcoming() const { return due_; }
  /// It looks at every event.
  void erase_if(const std::function<bool(const Event&)>& unwanted);

 private:
  static constexpr unsigned digit_bits = 6, digits = 1 << digit_bits, levels = 11;

  struct Bucket {
    std::vector<Event> events;
    Time earliest = never;
  };

  [[gnu::always_inline]] void file(const Event& event) {
    const auto level =
        static_cast<unsigned>(std::bit_width(event.time ^ present_) - 1) / digit_bits;
    const auto digit = static_cast<unsigned>(event.time >> (level * digit_bits)) % digits;
    Bucket& bucket = buckets_[level * digits + digit];
    bucket.events.emplace_back() = event;
    bucket.earliest = std::min(bucket.earliest, event.time);
    used_digits_[level] |= std::uint64_t{1} << digit;
    used_levels_ |= std::uint64_t{1} << level;
  }
  void push_late(const Event& event);
  std::size_t first_bucket() const;
  void advance();

  Time present_ = 0;  ///< Events up to this time are in no bucket.
  Time next_time_ = never;
  std::vector<Event> due_;   ///< Those that came from a bucket, latest first.
  std::vector<Event> late_;  ///< Those that were pushed since, as a heap.
  std::uint64_t used_levels_ = 0;
  std::array<std::uint64_t, levels> used_digits_{};
  std::array<Bucket, std::size_t{levels} * digits> buckets_;
};

}  // namespace weft::sim
