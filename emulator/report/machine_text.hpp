#pragma once

#include <string>

#include "sim/parameters.hpp"

namespace weft::report {

/// A machine file that sets every key, each with a comment.
std::string machine_file_text(const sim::Parameters& parameters);

/// A Markdown table of the keys, with their present values as the defaults.
std::string key_reference(const sim::Parameters& parameters);

}  // namespace weft::report
