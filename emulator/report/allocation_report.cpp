#include "report/allocation_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "sim/quantity.hpp"

namespace weft::report {
namespace {

using allocation::Outcome;

enum class Kind { count, share, seconds, host_nanoseconds };

struct Figure {
  std::string key, heading;
  Kind kind;
  std::optional<double> value;
};

std::vector<Figure> figures_of(const Outcome& outcome) {
  std::vector<Figure> figures;
  const auto add = [&](const char* key, const char* heading, Kind kind,
                       std::optional<double> value) {
    const bool is_whole = kind == Kind::count || kind == Kind::host_nanoseconds;
    figures.push_back({key, heading, kind, value && is_whole ? std::round(*value) : value});
  };
  add("requests", "requests", Kind::count, outcome.requests);
  add("refusals", "refusals", Kind::count, outcome.refusals);
  if (outcome.queue) {
    add("rejected", "rejected", Kind::count, outcome.rejected);
    add("mean_wait_s", "mean wait", Kind::seconds, outcome.queue->mean_wait);
    add("longest_wait_s", "longest wait", Kind::seconds, outcome.queue->longest_wait);
    add("total_time_s", "total time", Kind::seconds, outcome.queue->total_time);
  }
  add("utilisation", "utilisation", Kind::share, outcome.utilisation);
  add("fragmentation", "fragmentation", Kind::share, outcome.fragmentation);
  add("recognised", "recognised", Kind::share, outcome.recognised);
  add("moves", "moves", Kind::count, outcome.migrations);
  add("moved_nodes", "moved nodes", Kind::count, outcome.migrated_nodes);
  const allocation::Speed& speed = outcome.speed;
  add("mean_request_ns", "mean request", Kind::host_nanoseconds, speed.mean_request);
  add("worst_allocation_ns", "worst allocation", Kind::host_nanoseconds, speed.worst_allocation);
  add("worst_release_ns", "worst release", Kind::host_nanoseconds, speed.worst_release);
  return figures;
}

std::string for_people(const Figure& figure) {
  if (!figure.value) return unmeasured;
  const double value = *figure.value;
  if (figure.kind == Kind::share) return fmt::format("{:.1f}%", 100 * value);
  if (figure.kind == Kind::seconds)
    return fmt::format("{:.{}f} s", value, value < 10 ? 3 : value < 1000 ? 1 : 0);
  const auto whole = static_cast<std::uint64_t>(value);
  return figure.kind == Kind::count ? grouped(whole)
                                    : sim::format_rounded(1000 * whole, sim::Unit::picoseconds);
}

/// `cell` gives a figure's heading or value, or nothing to leave it out.
std::vector<std::string> row_of(
    std::string first, const Outcome& outcome,
    const std::function<std::optional<std::string>(const Figure&)>& cell) {
  std::vector<std::string> row{std::move(first)};
  for (const Figure& figure : figures_of(outcome)) {
    if (auto text = cell(figure)) row.push_back(std::move(*text));
  }
  return row;
}

Json outcome_json(const Outcome& outcome) {
  Json result = Json::object({{"strategy", outcome.strategy}}), host = Json::object();
  for (const Figure& figure : figures_of(outcome)) {
    const bool is_whole = figure.kind == Kind::count || figure.kind == Kind::host_nanoseconds;
    (figure.kind == Kind::host_nanoseconds ? host : result)
        .set(figure.key, is_whole && figure.value ? Json(static_cast<std::uint64_t>(*figure.value))
                                                  : Json(figure.value));
  }
  if (outcome.grants) {
    Json grants = Json::array();
    for (const allocation::Grant& grant : *outcome.grants)
      grants.push(grant ? Json(grant->nodes()) : Json());
    result.set("grants", std::move(grants));
  }
  result.set("host", std::move(host));
  return result;
}

BarChart bars_of(const AllocationStudy& study, std::size_t index) {
  const Figure first = figures_of(study.outcomes.front())[index];
  const bool is_host_time = first.kind == Kind::host_nanoseconds;
  BarChart chart{{first.kind == Kind::seconds ? "seconds" : first.heading,
                  first.kind == Kind::share ? Axis::Unit::fraction
                  : is_host_time            ? Axis::Unit::picoseconds
                                            : Axis::Unit::number,
                  is_host_time},
                 {},
                 {{first.heading, {}}}};
  for (const Outcome& outcome : study.outcomes) {
    const std::optional<double> value = figures_of(outcome)[index].value;
    if (!value) continue;
    chart.labels.push_back(outcome.strategy);
    chart.series.front().values.push_back(*value * (is_host_time ? 1000 : 1));
  }
  return chart;
}

}  // namespace

std::string subcube_text(allocation::Subcube cube, unsigned dimension) {
  std::string text;
  for (unsigned bit = std::max(dimension, 1U); bit-- > 0;)
    text += (cube.mask >> bit & 1) != 0 ? 'x' : (cube.base >> bit & 1) != 0 ? '1' : '0';
  return text;
}

Table allocation_table(const AllocationStudy& study) {
  const bool moved = std::ranges::any_of(study.outcomes, std::identity(), &Outcome::migrations);
  const bool rejected = std::ranges::any_of(study.outcomes, std::identity(), &Outcome::rejected);
  const auto shown = [&](const Figure& figure, const std::string& text) {
    const bool hidden = figure.key == "longest_wait_s" || (figure.key == "rejected" && !rejected) ||
                        (figure.key.starts_with("move") && !moved);
    return hidden ? std::nullopt : std::optional(text);
  };
  Table table(row_of("strategy", study.outcomes.front(),
                     [&](const Figure& figure) { return shown(figure, figure.heading); }));
  for (const Outcome& outcome : study.outcomes) {
    table.add(row_of(outcome.strategy, outcome,
                     [&](const Figure& figure) { return shown(figure, for_people(figure)); }));
  }
  return table;
}

Table grants_table(const AllocationStudy& study) {
  std::vector<std::string> row{"request"};
  for (const Outcome& outcome : study.outcomes) row.push_back(outcome.strategy);
  Table table(row);
  for (std::size_t request = 0; request < study.names.size(); ++request) {
    row = {study.names[request]};
    for (const Outcome& outcome : study.outcomes) {
      const allocation::Grant& grant = outcome.grants->at(request);
      row.push_back(grant ? subcube_text(*grant, study.dimension) : "refused");
    }
    table.add(row);
  }
  return table;
}

Table allocation_sheet(const AllocationStudy& study) {
  Table table(row_of("strategy", study.outcomes.front(), &Figure::key));
  for (const Outcome& outcome : study.outcomes) {
    table.add(row_of(outcome.strategy, outcome, [](const Figure& figure) {
      return figure.value ? fmt::to_string(*figure.value) : "";
    }));
  }
  return table;
}

Json allocation_json(const AllocationStudy& study) {
  Json json = Json::object(
      {{"format", 1}, {"dimension", study.dimension}, {"failed_nodes", study.failed_nodes}});
  if (study.skipped_records) json.set("skipped_records", *study.skipped_records);
  Json results = Json::array();
  for (const Outcome& outcome : study.outcomes) results.push(outcome_json(outcome));
  json.set("results", std::move(results));
  return json;
}

Page allocation_page(const AllocationStudy& study) {
  Page page("Subcube allocation", fmt::format("A hypercube of dimension {}", study.dimension));
  page.add_figure("nodes", grouped(std::uint64_t{1} << study.dimension));
  page.add_figure("failed nodes", grouped(study.failed_nodes));
  page.add_figure("requests", grouped(study.outcomes.front().requests));
  page.add({"Results", "The last three columns are the host's time.", true},
           allocation_table(study));
  const std::vector<Figure> figures = figures_of(study.outcomes.front());
  for (std::size_t index = 0; index < figures.size(); ++index) {
    const BarChart chart = bars_of(study, index);
    if (figures[index].key != "requests" &&
        std::ranges::any_of(chart.series.front().values, [](double value) { return value > 0; }))
      page.add({figures[index].heading}, chart);
  }
  if (!study.names.empty())
    page.add({"Grants", "An x marks each direction that the subcube spans.", true},
             grants_table(study));
  return page;
}

}  // namespace weft::report
