#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace weft::report {
namespace {

bool looks_numeric(const std::string& cell) {
  return cell.empty() || cell.front() == '-' ||
         std::isdigit(static_cast<unsigned char>(cell.front())) != 0;
}

std::string csv_cell(std::string cell) {
  char* end = nullptr;
  std::strtod(cell.c_str(), &end);
  if (*end != '\0' && cell.find_first_of("=+-@\t\r") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string Table::text() const {
  std::vector<std::string> lines(rows_.size());
  for (std::size_t column = 0; column < rows_.front().size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : rows_) width = std::max(width, row.at(column).size());
    const bool right = std::all_of(rows_.begin() + 1, rows_.end(),
                                   [&](const auto& row) { return looks_numeric(row[column]); });
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      lines[row] += right ? fmt::format("{:>{}}  ", rows_[row][column], width)
                          : fmt::format("{:<{}}  ", rows_[row][column], width);
    }
  }
  std::string result;
  for (const std::string& line : lines)
    result += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return result;
}

std::string Table::csv() const {
  std::string result;
  for (std::vector<std::string> row : rows_) {
    std::ranges::transform(row, row.begin(), csv_cell);
    result += fmt::format("{}\n", fmt::join(row, ","));
  }
  return result;
}

std::string grouped(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string percent(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return unmeasured;
  return fmt::format("{:.1f}%", 100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace weft::report
