#include "allocation/shared_cube.hpp"

#include <utility>

#include "allocation/compaction.hpp"

namespace weft::allocation {
namespace {

template <class Work>
void timed(std::vector<std::chrono::nanoseconds>& times, Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  times.push_back(std::chrono::steady_clock::now() - start);
}

}  // namespace

SharedCube::SharedCube(Policy policy)
    : policy_(std::move(policy)), allocator_(make_allocator(policy_.strategy, policy_.settings)) {}

Grant SharedCube::place(JobId job, unsigned dimension) {
  Grant grant;
  timed(costs_.allocations, [&] {
    grant = allocator_->allocate(dimension);
    if (!grant && policy_.compact) grant = make_room(dimension);
  });
  if (grant) places_.emplace(job, *grant);
  return grant;
}

void SharedCube::release(JobId job) {
  if (const auto held = places_.extract(job))
    timed(costs_.releases, [&] { allocator_->release(held.mapped()); });
}

bool SharedCube::can_ever_place(unsigned dimension) {
  if (policy_.settings.failed_nodes.empty()) return true;
  const auto [answer, is_new] = ever_fits_.try_emplace(dimension);
  if (is_new)
    answer->second =
        make_allocator(policy_.strategy, policy_.settings)->allocate(dimension).has_value();
  return answer->second;
}

Grant SharedCube::make_room(unsigned dimension) {
  if (allocator_->free_nodes() < 1U << dimension) return std::nullopt;
  std::vector<Subcube> before;
  for (const auto& [job, place] : places_) before.push_back(place);
  const auto after = plan_compaction(policy_.settings, before, dimension);
  if (!after) return std::nullopt;

  for (std::size_t index = 0; index < before.size(); ++index) {
    if (before[index] != (*after)[index]) allocator_->release(before[index]);
  }
  auto target = after->begin();
  for (auto& [job, place] : places_) {
    if (std::exchange(place, *target) != *target) {
      allocator_->take(place);
      ++migrations_;
      migrated_nodes_ += place.size();
    }
    ++target;
  }
  allocator_->take(after->back());
  return after->back();
}

}  // namespace weft::allocation
