// Names as people type them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::sim {

/// `name` in lower case without spaces, hyphens or underscores: the form in which names compare.
std::string folded(std::string_view name);

std::string_view trimmed(std::string_view text);

/// The parts of `text` between separators, trimmed, without the empty ones.
std::vector<std::string> split(std::string_view text, char separator);

/// The index of the entry of `known` that `name` is most likely a slip for, if any is close: it
/// differs in a letter or so, or one of the two is a part of the other.
std::optional<std::size_t> close_name(std::string_view name, const std::vector<std::string>& known);

/// "; did you mean 'x'?" if an entry of `known` is close to `name`, and otherwise `fallback`.
std::string suggestion(std::string_view name, const std::vector<std::string>& known,
                       std::string_view fallback = "");

/// The index of `name` in `known`. Throws an InputError that calls it an unknown `what`, and lists
/// the choices.
std::size_t find_name(std::string_view what, std::string_view name,
                      const std::vector<std::string>& known);

}  // namespace weft::sim
