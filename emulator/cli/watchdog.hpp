// Ends a run early, in such a way that it can still give its report: on SIGINT, SIGTERM or SIGHUP,
// and when the host is about to run out of memory.
#pragma once

#include <stop_token>
#include <string>

#include "machine/result.hpp"

namespace weft::cli {

/// From now on, the first signal only asks for a stop. A second one ends the process.
void start_watchdog();

std::stop_token stop_token();
bool interrupted();
/// Becomes readable once all who hold the token have been told.
int stop_descriptor();

/// The exit status for a run that was stopped.
int stop_status();
/// A line that says why, after a line end; or nothing for Ctrl-C.
std::string stop_cause();
/// Gives both to a result that is `interrupted`.
void explain_stop(machine::Result& result);

}  // namespace weft::cli
