// ALT, in the transputer's three steps: enable the guards, wait, and disable them.
#include <weft/channels.hpp>

#include <weft/hardware.h>

#include <algorithm>
#include <span>

#include "channels/scheduler.hpp"
#include "library/checks.hpp"

namespace weft::channels {

class Alternation final : public Awaited {
 public:
  Alternation(std::span<const Guard> guards, bool in_order) : guards_(guards), in_order_(in_order) {
    for (const Guard& guard : guards_) {
      if (!guard.open) continue;
      if (guard.kind == Guard::Kind::time_out)
        deadline_ = std::min(deadline_, cycle_of(guard.time));
      if (guard.kind == Guard::Kind::input) enable(*guard.channel);
    }
  }

  ~Alternation() {
    for (const Guard& guard : guards_) {
      if (guard.open && guard.kind == Guard::Kind::input) guard.channel->watcher_ = nullptr;
    }
  }

  Alternation(const Alternation&) = delete;
  Alternation& operator=(const Alternation&) = delete;

  std::size_t choose() {
    scheduler_.offer_processor();
    if (has_remote_) scheduler_.look_at_network();
    const Guard* chosen = nullptr;
    while ((chosen = best_ready()) == nullptr)
      scheduler_.wait(deadline_, has_remote_ ? this : nullptr);
    if (chosen->kind == Guard::Kind::input) chosen->channel->last_chosen_ = weft_clock();
    if (chosen->kind == Guard::Kind::time_out) self_.last_timed_out = weft_clock();
    return static_cast<std::size_t>(chosen - guards_.data());
  }

  bool has_happened() const override {
    return std::ranges::any_of(guards_, [](const Guard& guard) {
      return guard.kind == Guard::Kind::input && is_ready(guard);
    });
  }

 private:
  void enable(RawChannel& channel) {
    if (channel.receiver_.process != nullptr ||
        (channel.watcher_ != nullptr && channel.watcher_ != &self_)) {
      library::refuse("two processes are receiving on one channel");
    }
    channel.watcher_ = &self_;
    has_remote_ |= channel.peer_ != RawChannel::local;
  }

  static bool is_ready(const Guard& guard) {
    if (!guard.open) return false;
    if (guard.kind == Guard::Kind::input) return guard.channel->has_sender();
    return guard.kind == Guard::Kind::skip || weft_clock() >= cycle_of(guard.time);
  }

  std::uint64_t last_chosen(const Guard& guard) const {
    if (guard.kind == Guard::Kind::input) return guard.channel->last_chosen_;
    return guard.kind == Guard::Kind::time_out ? self_.last_timed_out : never;
  }

  /// Of two time-outs that are both due, a fair alternation takes the earlier.
  bool goes_before(const Guard& one, const Guard& other) const {
    return std::pair(last_chosen(one), one.time) < std::pair(last_chosen(other), other.time);
  }

  const Guard* best_ready() const {
    const Guard* best = nullptr;
    for (const Guard& guard : guards_) {
      if ((best != nullptr && !goes_before(guard, *best)) || !is_ready(guard)) continue;
      best = &guard;
      if (in_order_) break;
    }
    return best;
  }

  Scheduler& scheduler_ = Scheduler::of_this_node();
  Process& self_ = scheduler_.current();
  std::span<const Guard> guards_;
  bool in_order_, has_remote_ = false;
  std::uint64_t deadline_ = never;
};

std::size_t choose(const Guard* guards, std::size_t count, bool in_order) {
  return Alternation({guards, count}, in_order).choose();
}

}  // namespace weft::channels
