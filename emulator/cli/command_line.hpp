#pragma once

#include "machine/description.hpp"

namespace weft::cli {

/// All that the `weft` command does. Returns the exit status.
int run_command_line(int argc, const char* const* argv, const machine::Home& home);

}  // namespace weft::cli
