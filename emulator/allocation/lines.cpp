#include "allocation/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "sim/error.hpp"
#include "sim/files.hpp"

namespace weft::allocation {
namespace {

constexpr std::size_t most_bytes = 1 << 30;

/// The length of the blank at the start of `text`, or 0. A byte-order mark and a no-break space
/// cannot be seen, so they are blanks too.
std::size_t blank_length(std::string_view text) {
  if (static_cast<unsigned char>(text.front()) <= ' ') return 1;
  return text.starts_with("\u00a0") ? 2 : text.starts_with("\ufeff") ? 3 : 0;
}

void split_words(std::string_view line, std::string_view comment_marks,
                 std::vector<std::string_view>& words) {
  words.clear();
  while (!line.empty() && comment_marks.find(line.front()) == std::string_view::npos) {
    std::size_t length = 0;
    while (length < line.size() && blank_length(line.substr(length)) == 0) ++length;
    if (length != 0) words.push_back(line.substr(0, length));
    line.remove_prefix(length != 0 ? length : blank_length(line));
  }
}

}  // namespace

void read_lines(const std::filesystem::path& path, std::string_view what,
                std::string_view comment_marks,
                const std::function<void(std::size_t, Words)>& take) {
  const std::string content = sim::read_file(path, what, most_bytes);
  if (content.find('\0') != std::string::npos) {
    throw sim::InputError(fmt::format("the {} {} is not plain text; unpack it, or save it as UTF-8",
                                      what, path.string()));
  }
  std::vector<std::string_view> words;
  std::string_view rest = content;
  for (std::size_t line = 1; !rest.empty(); ++line) {
    const auto end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
    split_words({rest.begin(), end}, comment_marks, words);
    rest = {end, rest.end()};
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
    try {
      if (!words.empty()) take(line, words);
    } catch (const sim::InputError& error) {
      throw sim::InputError(fmt::format("{}:{}: {}", path.string(), line, error.what()));
    }
  }
}

}  // namespace weft::allocation
