#pragma once

#include <cstdint>
#include <string>

#include "machine/diagnosis/survey.hpp"

namespace weft::machine::diagnosis {

/// Says who waits for whom, and where, in indented lines that fit on a screen however many of the
/// machine's `nodes` were surveyed.
std::string summarise(const Survey& survey, std::uint32_t nodes);

/// A line that names nodes of which each waits for the next. Empty if there are none.
std::string describe_cycle(const Survey& survey, std::uint32_t nodes);

}  // namespace weft::machine::diagnosis
