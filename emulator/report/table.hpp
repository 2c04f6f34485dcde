#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::report {

/// In a table for people. CSV has an empty cell, and JSON null.
inline constexpr const char* unmeasured = "-";

/// Rows of text under headings.
class Table {
 public:
  explicit Table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }

  /// In aligned columns: those of numbers to the right.
  std::string text() const;
  /// As RFC 4180 has it. A cell that a spreadsheet would take for a formula stays text.
  std::string csv() const;

  const std::vector<std::vector<std::string>>& rows() const { return rows_; }  ///< Headings first.

 private:
  std::vector<std::vector<std::string>> rows_;
};

/// 1234567 as "1,234,567".
std::string grouped(std::uint64_t number);
/// "12.3%", or `unmeasured` if there is no whole.
std::string percent(std::uint64_t part, std::uint64_t whole);

}  // namespace weft::report
