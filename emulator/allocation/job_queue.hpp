#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "allocation/shared_cube.hpp"

namespace weft::allocation {

/// First come, first served: no job passes one that waits.
class JobQueue {
 public:
  struct Entry {
    JobId job;
    unsigned dimension;
  };
  struct Start {
    JobId job;
    Subcube place;
  };

  explicit JobQueue(Policy policy) : cube_(std::move(policy)) {}

  void submit(Entry entry) { waiting_.push_back(entry); }
  void finish(JobId job);
  /// Places the first job, if there is one and it has room.
  std::optional<Start> start_next();

  SharedCube& cube() { return cube_; }
  /// The jobs that found no room at their first try.
  std::uint64_t refusals() const { return refusals_; }

 private:
  SharedCube cube_;
  std::deque<Entry> waiting_;
  bool blocked_ = false;  ///< Nothing has been released since the last refusal.
  std::optional<JobId> last_refused_;
  std::uint64_t refusals_ = 0;
};

}  // namespace weft::allocation
