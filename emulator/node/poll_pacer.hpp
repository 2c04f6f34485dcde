#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/time.hpp"

namespace weft::node {

/// Keeps a hart that polls in a tight loop from costing the host a fiber switch for every poll.
/// Once it has polled in vain for a while, it sees the machine late by up to a 128th of that while.
class PollPacer {
 public:
  /// Something has happened, or the hart has done something: it is not just waiting.
  void reset() { polls_ = 0; }

  /// Notes a poll, and returns how many cycles old the hart's view of the machine may be.
  sim::Cycle allowed_age(sim::Cycle now) {
    constexpr std::uint64_t patience = 1024, share = 128, longest_tight_loop = 1'000;
    if (now - last_poll_ > longest_tight_loop) reset();
    if (polls_++ == 0) first_poll_ = now;
    last_poll_ = now;
    return polls_ < patience ? 0 : (now - first_poll_) / share;
  }

 private:
  sim::Cycle first_poll_ = 0, last_poll_ = 0;
  std::uint64_t polls_ = 0;
};

}  // namespace weft::node
