// The figures of rails, faults and transports, in each of the forms that a run is reported in.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "machine/result.hpp"
#include "report/json.hpp"

namespace weft::report {

/// Adds `rails`, `faults` and `transport`.
void add_transport_json(const machine::Result& result, Json& report);

/// Lines for the summary. None if nothing went wrong and no transport ran.
std::string transport_summary(const machine::Result& result);

/// Whether the run's figures are worth columns in a comparison.
bool has_transport_figures(const machine::Result& result);

/// Headings with their cells: for people, or else `exact`, for a spreadsheet.
std::vector<std::pair<std::string, std::string>> transport_columns(const machine::Result& result,
                                                                   std::size_t rails, bool exact);

}  // namespace weft::report
