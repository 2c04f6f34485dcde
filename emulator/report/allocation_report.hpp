#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "allocation/experiment.hpp"
#include "report/json.hpp"
#include "report/page.hpp"
#include "report/table.hpp"

namespace weft::report {

/// Several strategies, put to the same requests.
struct AllocationStudy {
  unsigned dimension = 0;
  std::uint64_t failed_nodes = 0;
  std::optional<std::uint64_t> skipped_records;  ///< Of a workload log.
  std::vector<std::string> names;                ///< Of a script's requests.
  std::vector<allocation::Outcome> outcomes;
};

/// For people: a row for each strategy.
Table allocation_table(const AllocationStudy& study);
/// For people: a row for each request of a script.
Table grants_table(const AllocationStudy& study);
/// For spreadsheets: numbers without units.
Table allocation_sheet(const AllocationStudy& study);
Json allocation_json(const AllocationStudy& study);
Page allocation_page(const AllocationStudy& study);

/// A bit of the node number for each direction, highest first, and x where it is spanned: "01xx".
std::string subcube_text(allocation::Subcube cube, unsigned dimension);

}  // namespace weft::report
