#pragma once

#include <optional>
#include <vector>

#include "allocation/strategies/strategies.hpp"

namespace weft::allocation {

/// New places for the jobs that now hold `places`, and after them one for a request of dimension
/// `wanted`. It moves few jobs. With no failed nodes, it succeeds whenever enough nodes are free.
std::optional<std::vector<Subcube>> plan_compaction(const Settings& settings,
                                                    const std::vector<Subcube>& places,
                                                    unsigned wanted);

}  // namespace weft::allocation
