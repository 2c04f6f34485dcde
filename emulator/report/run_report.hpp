#pragma once

#include <string>

#include "machine/result.hpp"
#include "report/json.hpp"

namespace weft::report {

std::string status_name(machine::Status status);

/// Each line of `message`, led by "weft: " unless it is indented.
std::string as_diagnostic(const std::string& message);

/// A few lines for standard error.
std::string run_summary(const machine::Result& result);

Json run_json(const machine::Result& result);
/// Only the status and the message, for a run that has no figures.
Json unstarted_run_json(const machine::Result& result);

}  // namespace weft::report
