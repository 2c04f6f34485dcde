#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "allocation/strategies/strategies.hpp"

namespace weft::allocation {

using JobId = std::uint32_t;

struct Policy {
  std::string strategy;
  Settings settings;
  /// Whether running jobs migrate to make room for a request that would be refused.
  bool compact = false;
};

/// The host's time in an allocator.
struct Costs {
  /// Of each call, in order.
  std::vector<std::chrono::nanoseconds> allocations, releases;
};

/// A hypercube that jobs share: who holds which nodes.
class SharedCube {
 public:
  explicit SharedCube(Policy policy);

  Grant place(JobId job, unsigned dimension);
  /// Does nothing if the job holds no nodes.
  void release(JobId job);
  /// Whether the strategy finds room for `dimension` when no job is running.
  bool can_ever_place(unsigned dimension);

  const Allocator& allocator() const { return *allocator_; }
  const std::map<JobId, Subcube>& places() const { return places_; }
  const Costs& costs() const { return costs_; }
  std::uint64_t migrations() const { return migrations_; }
  std::uint64_t migrated_nodes() const { return migrated_nodes_; }

 private:
  Grant make_room(unsigned dimension);

  Policy policy_;
  std::unique_ptr<Allocator> allocator_;
  std::map<JobId, Subcube> places_;
  std::map<unsigned, bool> ever_fits_;
  Costs costs_;
  std::uint64_t migrations_ = 0, migrated_nodes_ = 0;
};

}  // namespace weft::allocation
