#include "sim/event_queue.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace weft::sim {
namespace {

constexpr auto later = [](const Event& a, const Event& b) { return b.before(a); };

}  // namespace

void EventQueue::push_late(const Event& event) {
  late_.push_back(event);
  std::ranges::push_heap(late_, later);
}

Event EventQueue::pop() {
  if (due_.empty() && late_.empty()) advance();
  const bool take_late = !late_.empty() && (due_.empty() || later(due_.back(), late_.front()));
  if (take_late) std::ranges::pop_heap(late_, later);
  std::vector<Event>& source = take_late ? late_ : due_;
  const Event event = source.back();
  source.pop_back();
  next_time_ =
      std::min(due_.empty() ? never : due_.back().time, late_.empty() ? never : late_.front().time);
  if (next_time_ == never && used_levels_ != 0) next_time_ = buckets_[first_bucket()].earliest;
  return event;
}

void EventQueue::erase_if(const std::function<bool(const Event&)>& unwanted) {
  std::vector<Event> all = std::exchange(due_, {});
  all.insert(all.end(), late_.begin(), late_.end());
  late_.clear();
  for (Bucket& bucket : buckets_) {
    all.insert(all.end(), bucket.events.begin(), bucket.events.end());
    bucket.events.clear();
    bucket.earliest = never;
  }
  next_time_ = never;
  used_levels_ = 0;
  used_digits_ = {};
  for (const Event& event : all) {
    if (!unwanted(event)) push(event);
  }
}

std::size_t EventQueue::first_bucket() const {
  const auto level = static_cast<std::size_t>(std::countr_zero(used_levels_));
  return level * digits + static_cast<std::size_t>(std::countr_zero(used_digits_[level]));
}

void EventQueue::advance() {
  const std::size_t index = first_bucket(), level = index / digits;
  used_digits_[level] &= used_digits_[level] - 1;
  if (used_digits_[level] == 0) used_levels_ &= used_levels_ - 1;

  Bucket& bucket = buckets_[index];
  present_ = std::exchange(bucket.earliest, never);
  constexpr std::size_t few = 8;
  if (bucket.events.size() <= few) {
    for (const Event& event : bucket.events) {
      due_.insert(
          std::ranges::find_if(due_, [&](const Event& other) { return other.before(event); }),
          event);
    }
    present_ = due_.front().time;
    return bucket.events.clear();
  }
  for (auto event = bucket.events.rbegin(); event != bucket.events.rend(); ++event) {
    if (event->time == present_) due_.push_back(*event);
  }
  if (due_.size() < bucket.events.size()) {
    for (const Event& event : bucket.events) {
      if (event.time != present_) file(event);
    }
  }
  // A machine-wide burst would otherwise leave its memory behind in every bucket in turn.
  constexpr std::size_t kept_capacity = 4096;
  if (bucket.events.capacity() > kept_capacity) bucket.events = std::vector<Event>();
  bucket.events.clear();
  // Nodes that act in step post in node order, so there is often nothing to sort.
  if (!std::ranges::is_sorted(due_, later)) std::ranges::sort(due_, later);
}

}  // namespace weft::sim
