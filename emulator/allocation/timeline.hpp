// It builds for a node too.
#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

#include "allocation/load.hpp"

namespace weft::allocation {

/// The arrivals and departures of a load, in order. At one time, departures come first.
class Timeline {
 public:
  struct Event {
    double time;
    bool is_arrival;
    std::uint32_t request;

    auto operator<=>(const Event&) const = default;
  };

  explicit Timeline(const Load& load) : load_(load) {
    for (std::uint32_t client = 0; client < load.clients || client == 0; ++client) issue();
  }

  double now() const { return now_; }
  bool has_events() const { return !events_.empty(); }
  bool has_events_now() const { return has_events() && events_.top().time == now_; }
  /// Whether another request can arrive without any more being started.
  bool expects_arrival() const {
    return on_their_way_ != 0 ||
           (load_.clients != 0 && has_events() && issued_ < load_.requests.size());
  }

  Event next() {
    const Event event = events_.top();
    events_.pop();
    now_ = event.time;
    if (event.is_arrival) --on_their_way_;
    if (event.is_arrival == (load_.clients == 0)) issue();
    return event;
  }

  /// The request gets its nodes now.
  void start(std::uint32_t request) {
    events_.push({now_ + load_.requests[request].holding, false, request});
  }
  /// It never will.
  void reject(std::uint32_t request) { events_.push({now_, false, request}); }

 private:
  void issue() {
    if (issued_ == load_.requests.size()) return;
    const double time = load_.requests[issued_].arrival + (load_.clients == 0 ? 0 : now_);
    if (time <= load_.duration.value_or(time)) {
      events_.push({time, true, issued_});
      ++on_their_way_;
    }
    ++issued_;
  }

  const Load& load_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  double now_ = 0;
  std::uint32_t issued_ = 0, on_their_way_ = 0;
};

}  // namespace weft::allocation
