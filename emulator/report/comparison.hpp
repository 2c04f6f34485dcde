#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "machine/study.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

namespace weft::report {

using machine::Case;

struct Scaling {
  double speedup, efficiency;
};

/// Whether varying `key` may vary the number of nodes.
bool sets_size(std::string_view key);
/// Against the smallest machine that is otherwise the same, if there is another size.
std::optional<Scaling> scaling_of(const Case& run, const std::vector<Case>& cases);

/// For people. Where the number of nodes varies, it has speed-up and efficiency.
Table comparison_table(const std::vector<Case>& cases);
/// For spreadsheets: exact numbers without units.
Table comparison_sheet(const std::vector<Case>& cases);
Json comparison_json(const std::vector<Case>& cases);

}  // namespace weft::report
