#include "sim/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <numeric>
#include <utility>

#include "sim/error.hpp"

namespace weft::sim {
namespace {

constexpr std::size_t longest_name = 80;

/// Counts letters added, dropped or replaced, and neighbours that are swapped.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1), above = row, two_above = row;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(two_above, above);
    std::swap(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({replace, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

/// Whether `part` is one of the words of `whole`, as "dma" is of "blind-dma".
bool is_word_of(const std::string& part, std::string whole) {
  std::ranges::replace_if(
      whole, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  return std::ranges::count(split(whole, ' '), part, folded) != 0;
}

/// How many slips `name` is from `candidate`, if few enough for it to have been meant.
std::optional<std::size_t> slips_between(const std::string& name, const std::string& candidate) {
  constexpr std::size_t shortest_guess = 3, letters_per_slip = 4;
  const std::string typed = folded(name), meant = folded(candidate);
  if (typed == meant) return 0;
  if (std::min(typed.size(), meant.size()) < shortest_guess) return {};
  const std::size_t slips = edit_distance(typed, meant);
  const bool is_slip = slips <= std::max<std::size_t>(typed.size() / letters_per_slip, 1);
  const bool is_part = meant.starts_with(typed) || is_word_of(typed, candidate) ||
                       is_word_of(meant, name) ||
                       (typed.size() > shortest_guess && meant.ends_with(typed));
  return is_slip || is_part ? std::optional(slips) : std::nullopt;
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

std::optional<std::size_t> close_name(std::string_view name,
                                      const std::vector<std::string>& known) {
  const std::string typed(name.substr(0, longest_name));
  std::optional<std::size_t> best;
  std::size_t fewest = SIZE_MAX;
  for (std::size_t index = 0; index < known.size(); ++index) {
    const std::optional<std::size_t> slips = slips_between(typed, known[index]);
    if (!slips || *slips >= fewest) continue;
    best = index;
    fewest = *slips;
  }
  return best;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known,
                       std::string_view fallback) {
  const std::optional<std::size_t> close = close_name(name, known);
  return close ? fmt::format("; did you mean '{:.{}}'?", known[*close], longest_name)
               : std::string(fallback);
}

std::size_t find_name(std::string_view what, std::string_view name,
                      const std::vector<std::string>& known) {
  const auto found = std::ranges::find(known, folded(name), folded);
  if (found != known.end()) return static_cast<std::size_t>(found - known.begin());
  throw InputError(fmt::format("unknown {} '{}'{} The choices are {}", what,
                               name.substr(0, longest_name), suggestion(name, known, "."),
                               fmt::join(known, ", ")));
}

}  // namespace weft::sim
