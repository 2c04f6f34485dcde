#pragma once

#include <vector>

#include "machine/study.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

namespace weft::report {

using machine::Case;

/// For people. Where the number of nodes varies, it has speed-up and efficiency.
Table comparison_table(const std::vector<Case>& cases);
/// For spreadsheets: exact numbers without units.
Table comparison_sheet(const std::vector<Case>& cases);
Json comparison_json(const std::vector<Case>& cases);

}  // namespace weft::report
