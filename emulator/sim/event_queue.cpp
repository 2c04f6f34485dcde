#include "sim/event_queue.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace weft::sim {
namespace {

constexpr auto later = [](const Event& a, const Event& b) { return a.order > b.order; };

}  // namespace

void EventQueue::push(const Event& event) {
  next_time_ = std::min(next_time_, event.time);
  if (event.time != present_) return file(event);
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
  if (due_.empty() && late_.empty()) {
    next_time_ = used_levels_ == 0 ? never : buckets_[first_bucket()].earliest;
  }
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

void EventQueue::file(const Event& event) {
  const auto level = static_cast<unsigned>(std::bit_width(event.time ^ present_) - 1) / digit_bits;
  const auto digit = static_cast<unsigned>(event.time >> (level * digit_bits)) % digits;
  Bucket& bucket = buckets_[level * digits + digit];
  bucket.events.push_back(event);
  bucket.earliest = std::min(bucket.earliest, event.time);
  used_digits_[level] |= std::uint64_t{1} << digit;
  used_levels_ |= std::uint64_t{1} << level;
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
  present_ = bucket.earliest;
  bucket.earliest = never;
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
