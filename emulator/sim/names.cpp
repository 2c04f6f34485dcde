#include "sim/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "sim/error.hpp"

namespace weft::sim {
namespace {

constexpr std::size_t longest_name = 80;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string folded(std::string_view name) {
  std::string result;
  for (const char letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::isspace(code) == 0 && letter != '-' && letter != '_') {
      result += static_cast<char>(std::tolower(code));
    }
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find(separator, begin), text.size());
    const std::string_view part = trimmed(text.substr(begin, end - begin));
    if (!part.empty()) parts.emplace_back(part);
  }
  return parts;
}

std::size_t nearest_name(std::string_view name, const std::vector<std::string>& known) {
  const std::string typed = folded(name.substr(0, longest_name));
  const auto remoteness = [&](const std::string& candidate) {
    // A fragment ("dma" for "blind-dma") is as good a hint as a slip of one letter.
    const std::string text = folded(candidate);
    const std::size_t distance = edit_distance(typed, text);
    const bool fragment = typed.size() >= 3 && text.find(typed) != std::string::npos;
    return std::pair(fragment ? std::min<std::size_t>(distance, 1) : distance, distance);
  };
  return static_cast<std::size_t>(std::ranges::min_element(known, {}, remoteness) - known.begin());
}

std::size_t find_name(std::string_view what, std::string_view name,
                      const std::vector<std::string>& known) {
  const auto found = std::ranges::find(known, folded(name), folded);
  if (found != known.end()) return static_cast<std::size_t>(found - known.begin());
  throw InputError(fmt::format("unknown {} '{}'; did you mean '{}'? The choices are {}", what,
                               name.substr(0, longest_name), known[nearest_name(name, known)],
                               fmt::join(known, ", ")));
}

}  // namespace weft::sim
