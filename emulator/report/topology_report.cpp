#include "report/topology_report.hpp"

#include <fmt/format.h>

namespace weft::report {
namespace {

using network::Figures;
using Row = std::vector<std::string>;

/// One node has no pairs to take it over.
std::optional<double> mean_distance(const Figures& figures) {
  return figures.nodes > 1 ? std::optional(figures.distances.figures.mean) : std::nullopt;
}

template <class Value>
std::string sheet_cell(const Value& value) {
  return fmt::to_string(value);
}
std::string sheet_cell(std::optional<double> value) { return value ? fmt::to_string(*value) : ""; }

/// Calls `field(name, value)` for each field that programs read.
template <class Field>
void for_each_field(const Figures& figures, Field field) {
  field("topology", figures.name);
  field("nodes", figures.nodes);
  field("degree", figures.degree);
  field("diameter", figures.distances.figures.diameter);
  field("links", figures.links);
  field("switches", figures.switches);
  field("crosspoints", figures.crosspoints);
  field("bisection", figures.bisection.channels);
  field("mean_distance", mean_distance(figures));
  field("bisection_exact", figures.bisection.exact);
  field("distances_exact", figures.distances.exact);
}

}  // namespace

Table figures_table(const std::vector<Figures>& all) {
  std::vector<Row> rows{{"topology"}, {"nodes"},         {"degree"},
                        {"diameter"}, {"mean distance"}, {"links"},
                        {"switches"}, {"crosspoints"},   {"bisection"}};
  for (const Figures& figures : all) {
    const network::MeasuredDistances& distances = figures.distances;
    const std::optional<double> mean = mean_distance(figures);
    const Row column{
        figures.name,
        grouped(figures.nodes),
        grouped(figures.degree),
        grouped(distances.figures.diameter) + (distances.exact ? "" : " or more"),
        mean ? fmt::format("{:.2f}{}", *mean, distances.exact ? "" : " or so") : unmeasured,
        grouped(figures.links),
        grouped(figures.switches),
        grouped(figures.crosspoints),
        grouped(figures.bisection.channels) + (figures.bisection.exact ? "" : " at most")};
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(column[i]);
  }
  Table table(rows.front());
  for (std::size_t i = 1; i < rows.size(); ++i) table.add(rows[i]);
  return table;
}

Table figures_sheet(const std::vector<Figures>& all) {
  Row headings;
  for_each_field({}, [&](const char* name, const auto&) { headings.emplace_back(name); });
  Table table(headings);
  for (const Figures& figures : all) {
    Row row;
    for_each_field(figures,
                   [&](const char*, const auto& value) { row.push_back(sheet_cell(value)); });
    table.add(row);
  }
  return table;
}

Json figures_json(const std::vector<Figures>& all) {
  std::vector<Json> objects;
  for (const Figures& figures : all) {
    Json& object = objects.emplace_back(Json::object());
    for_each_field(figures, [&](const char* name, const auto& value) { object.set(name, value); });
  }
  return objects.size() == 1 ? objects.front() : Json::object({{"topologies", objects}});
}

Table emulation_table(const std::vector<EmulationCase>& cases) {
  Table table({"host", "guest", "steps", "dilation", "congestion"});
  for (const auto& [host, guest, cost] : cases) {
    table.add({host, guest, std::to_string(cost.steps), std::to_string(cost.dilation),
               std::to_string(cost.congestion)});
  }
  return table;
}

Json emulation_json(const std::vector<EmulationCase>& cases) {
  Json list = Json::array();
  for (const auto& [host, guest, cost] : cases) {
    list.push(Json::object({{"host", host},
                            {"guest", guest},
                            {"steps", cost.steps},
                            {"dilation", cost.dilation},
                            {"congestion", cost.congestion}}));
  }
  return Json::object({{"emulations", list}});
}

}  // namespace weft::report
