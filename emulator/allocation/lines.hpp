#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

namespace weft::allocation {

using Words = std::span<const std::string_view>;

/// Calls `take` with the number and the words of each line of a text file that has any. A word that
/// starts with one of `comment_marks` ends its line. An InputError from `take` gets the file's name
/// and the line put before it.
void read_lines(const std::filesystem::path& path, std::string_view what,
                std::string_view comment_marks,
                const std::function<void(std::size_t, Words)>& take);

/// Part of a word, short enough for a message.
inline std::string_view excerpt(std::string_view word) { return word.substr(0, 40); }

}  // namespace weft::allocation
