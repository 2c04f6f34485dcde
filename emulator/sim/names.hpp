// Names as people type them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weft::sim {

/// `name` in lower case without spaces, hyphens or underscores: the form in which names compare.
std::string folded(std::string_view name);

std::string_view trimmed(std::string_view text);

/// The parts of `text` between separators, trimmed, without the empty ones.
std::vector<std::string> split(std::string_view text, char separator);

/// The index of the entry of `known` that is spelled most like `name`. `known` is not empty.
std::size_t nearest_name(std::string_view name, const std::vector<std::string>& known);

/// The index of `name` in `known`. Throws an InputError that calls it an unknown `what`, and
/// suggests the nearest.
std::size_t find_name(std::string_view what, std::string_view name,
                      const std::vector<std::string>& known);

}  // namespace weft::sim
