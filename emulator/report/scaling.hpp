// Speed-up and efficiency, among the cases of a study that differ only in size.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "machine/study.hpp"

namespace weft::report {

/// Varied keys, with their values.
using Choices = std::vector<std::pair<std::string, std::string>>;

struct Scaling {
  double speedup, efficiency;
  std::uint32_t baseline_nodes;
};

/// What a case that has run has in common with those that differ from it only in size. A topology
/// counts with its kind and its options.
Choices family_of(const machine::Case& run);

/// For each case that went well and whose family has another size: against the family's smallest
/// machine, or the fastest of those.
std::vector<std::optional<Scaling>> scalings_of(const std::vector<machine::Case>& cases);

}  // namespace weft::report
