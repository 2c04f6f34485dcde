#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/error.hpp"
#include "sim/files.hpp"

namespace weft::report {
namespace {

constexpr std::string_view data_mark = "<!-- data -->";

Json axis_json(const Axis& axis) {
  constexpr std::array units{"number", "picoseconds", "fraction"};
  return Json::object({{"label", axis.label},
                       {"unit", units.at(static_cast<std::size_t>(axis.unit))},
                       {"logarithmic", axis.logarithmic}});
}

/// Consecutive nodes as [first, end) pairs.
Json runs_json(std::vector<std::uint32_t> nodes) {
  std::ranges::sort(nodes);
  std::vector<std::vector<std::uint32_t>> runs;
  for (const std::uint32_t node : nodes) {
    if (runs.empty() || runs.back().back() != node) runs.push_back({node, node});
    ++runs.back().back();
  }
  return runs;
}

/// With no "<" in it, no text can end the element that holds it.
std::string data_element(const Json& data) {
  std::string element = R"(<script type="application/json" id="data">)";
  for (const char letter : data.compact())
    element += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  return element + "</script>";
}

}  // namespace

void Page::add_figure(std::string_view label, std::string_view value) {
  figures_.push(Json::object({{"label", label}, {"value", value}}));
}

void Page::add(const Heading& heading, const Table& table) {
  add_section(heading, "table", table.rows());
}

void Page::add(const Heading& heading, const BarChart& chart) {
  Json all = Json::array();
  for (const BarChart::Series& series : chart.series)
    all.push(Json::object({{"name", series.name}, {"values", series.values}}));
  add_section(
      heading, "bars",
      Json::object({{"axis", axis_json(chart.axis)}, {"labels", chart.labels}, {"series", all}}));
}

void Page::add(const Heading& heading, const LineChart& chart) {
  Json all = Json::array();
  for (const LineChart::Series& series : chart.series) {
    Json points = Json::array();
    for (const LineChart::Point& point : series.points)
      points.push(Json::object({{"x", point.x}, {"y", point.y}, {"caveat", point.caveat}}));
    all.push(Json::object({{"name", series.name}, {"points", points}}));
  }
  add_section(
      heading, "lines",
      Json::object({{"x", axis_json(chart.x)}, {"y", axis_json(chart.y)}, {"series", all}}));
}

void Page::add(const Heading& heading, const HoldingChart& chart) {
  Json all = Json::array();
  for (const HoldingChart::Holding& holding : chart.holdings) {
    all.push(Json::object({{"name", holding.name},
                           {"begin", holding.begin},
                           {"end", holding.end},
                           {"runs", runs_json(holding.nodes)}}));
  }
  add_section(
      heading, "holdings",
      Json::object({{"time", axis_json(chart.time)}, {"nodes", chart.nodes}, {"holdings", all}}));
}

void Page::add_text(const Heading& heading, std::string_view text) {
  add_section(heading, "text", text);
}

void Page::add_section(const Heading& heading, std::string_view kind, Json data) {
  sections_.push(Json::object({{"kind", kind},
                               {"title", heading.title},
                               {"note", heading.note},
                               {"wide", heading.wide}})
                     .set("data", std::move(data)));
}

std::string Page::html(std::string frame) const {
  const Json data = Json::object(
      {{"title", title_}, {"subtitle", subtitle_}, {"figures", figures_}, {"sections", sections_}});
  return frame.replace(frame.find(data_mark), data_mark.size(), data_element(data));
}

std::string read_page_frame(const std::filesystem::path& directory) {
  const auto read = [&](std::string_view name) {
    return sim::read_file(directory / name, "part of weft's installation", 1 << 24);
  };
  // Each of these marks in page.html stands for the content of the file that it names.
  constexpr std::string_view opening = "/* include ", closing = " */";
  std::string frame = read("page.html");
  for (std::size_t at = 0; (at = frame.find(opening, at)) != std::string::npos;) {
    const std::size_t name = at + opening.size(), end = frame.find(closing, name);
    const std::string content = read(frame.substr(name, end - name));
    frame.replace(at, end + closing.size() - at, content);
    at += content.size();
  }
  if (frame.find(data_mark) == std::string::npos)
    throw sim::InputError(fmt::format("{}/page.html is damaged", directory.string()));
  return frame;
}

}  // namespace weft::report
