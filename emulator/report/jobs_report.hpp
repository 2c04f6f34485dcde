#pragma once

#include <string>

#include "machine/jobs/job_result.hpp"
#include "report/json.hpp"
#include "report/page.hpp"
#include "report/table.hpp"

namespace weft::report {

/// For people: a row for each job.
Table jobs_table(const machine::JobsResult& run);
/// Who held which nodes when, in letters; then the totals.
std::string jobs_chart(const machine::JobsResult& run);
/// For spreadsheets: exact numbers without units.
Table jobs_sheet(const machine::JobsResult& run);
Json jobs_json(const machine::JobsResult& run);
Page jobs_page(const machine::JobsResult& run);

}  // namespace weft::report
