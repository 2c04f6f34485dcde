// Jobs settle in order of size, largest first. One stays where it is if it still can. Otherwise it
// goes to the aligned block where it displaces the fewest of those that have yet to settle.
#include "allocation/compaction.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>

#include "allocation/strategies/node_set.hpp"

namespace weft::allocation {
namespace {

Grant quietest_block(const NodeSet& unsettled, unsigned dimension, unsigned wanted,
                     const std::vector<Subcube>& places, std::span<const std::size_t> to_come) {
  std::vector<std::uint32_t> displaced(std::size_t{1} << (dimension - wanted));
  for (const std::size_t job : to_come) {
    const Subcube blocks{places[job].base >> wanted, places[job].mask >> wanted};
    blocks.for_each_node([&](std::uint32_t block) { ++displaced[block]; });
  }
  Grant quietest;
  for (std::uint32_t index = 0; index < displaced.size(); ++index) {
    const Subcube block = Subcube::aligned(index << wanted, wanted);
    if ((!quietest || displaced[index] < displaced[quietest->base >> wanted]) &&
        unsettled.contains(block))
      quietest = block;
  }
  return quietest;
}

std::optional<std::vector<Subcube>> settle(const Settings& settings, std::vector<Subcube> places,
                                           unsigned wanted, bool align_all) {
  NodeSet unsettled(settings.dimension);
  for (const std::uint32_t node : settings.failed_nodes) unsettled.erase({node, 0});
  const std::size_t request = places.size();
  places.push_back(Subcube::aligned(0, wanted));
  std::vector<std::size_t> jobs(places.size());
  std::iota(jobs.begin(), jobs.end(), 0);
  std::ranges::stable_sort(jobs, std::greater(),
                           [&](std::size_t job) { return places[job].size(); });

  for (auto first = jobs.begin(); first != jobs.end();) {
    // Among jobs of one size, those that can stay settle first, so that none displaces another.
    const unsigned size = places[*first].dimension();
    const auto last = std::find_if(
        first, jobs.end(), [&](std::size_t job) { return places[job].dimension() != size; });
    std::vector<std::size_t> moving;
    for (; first != last; ++first) {
      const Subcube place = places[*first];
      if (*first != request && (place.is_aligned() || !align_all) && unsettled.contains(place)) {
        unsettled.erase(place);
      } else {
        moving.push_back(*first);
      }
    }
    std::vector<std::size_t> to_come(last, jobs.end());
    std::erase(to_come, request);
    for (const std::size_t job : moving) {
      const Grant block = quietest_block(unsettled, settings.dimension, size, places, to_come);
      if (!block) return std::nullopt;
      unsettled.erase(places[job] = *block);
    }
  }
  return places;
}

}  // namespace

std::optional<std::vector<Subcube>> plan_compaction(const Settings& settings,
                                                    const std::vector<Subcube>& places,
                                                    unsigned wanted) {
  // Aligned blocks, placed largest first, leave no gaps; but aligning all jobs moves more of them.
  auto plan = settle(settings, places, wanted, false);
  return plan ? plan : settle(settings, places, wanted, true);
}

}  // namespace weft::allocation
