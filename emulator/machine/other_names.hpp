// The words that people bring from textbooks, BookSim and SimGrid for the things in a machine file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft::machine {

/// weft's own name for this value of `key`, or else `value` itself.
std::string own_value(std::string_view key, const std::string& value);

/// What to write in place of a key that weft does not have, if it is a well-known one.
std::optional<std::string_view> advice_on_key(std::string_view key);

}  // namespace weft::machine
