// One self-contained HTML page: a title, then sections that are each a kind of chart with its data.
// The scripts in report/page/ draw them. Every string given here is shown as plain text.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/json.hpp"
#include "report/table.hpp"

namespace weft::report {

struct Heading {
  std::string title;
  std::string note = {};  ///< A line on how to read the section.
  bool wide = false;      ///< Otherwise two sections may stand side by side.
};

struct Axis {
  enum class Unit { number, picoseconds, fraction };

  std::string label;
  Unit unit = Unit::number;
  bool logarithmic = false;
};

/// A bar for each label. With several series, each bar is a stack.
struct BarChart {
  struct Series {
    std::string name;
    std::vector<double> values;  ///< One a label.
  };

  Axis axis;
  std::vector<std::string> labels;
  std::vector<Series> series;
};

struct LineChart {
  struct Point {
    double x, y;
    std::string caveat = {};  ///< If there is one, the point is hollow.
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
  };

  Axis x, y;
  std::vector<Series> series;
};

/// Who held which nodes when.
struct HoldingChart {
  struct Holding {
    std::string name;
    double begin, end;
    std::vector<std::uint32_t> nodes;
  };

  Axis time;
  std::uint32_t nodes;
  std::vector<Holding> holdings;
};

class Page {
 public:
  Page(std::string title, std::string subtitle)
      : title_(std::move(title)), subtitle_(std::move(subtitle)) {}

  /// A headline figure, above the sections.
  void add_figure(std::string_view label, std::string_view value);

  void add(const Heading& heading, const Table& table);
  void add(const Heading& heading, const BarChart& chart);
  void add(const Heading& heading, const LineChart& chart);
  void add(const Heading& heading, const HoldingChart& chart);
  void add_text(const Heading& heading, std::string_view text);
  /// For any other `kind` that a script in report/page/ draws.
  void add_section(const Heading& heading, std::string_view kind, Json data);

  /// `frame` is from `read_page_frame`.
  std::string html(std::string frame) const;

 private:
  std::string title_, subtitle_;
  Json figures_ = Json::array(), sections_ = Json::array();
};

/// A page with its styles and scripts, and no data yet. `directory` is lib/weft/page.
std::string read_page_frame(const std::filesystem::path& directory);

}  // namespace weft::report
