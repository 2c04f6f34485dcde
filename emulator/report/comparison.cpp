#include "report/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "report/run_report.hpp"
#include "report/scaling.hpp"
#include "report/transport_report.hpp"
#include "sim/quantity.hpp"

namespace weft::report {
namespace {

using machine::Result;
using machine::Status;
using Row = std::vector<std::string>;

bool varies_nodes(const std::vector<Case>& cases) {
  return std::ranges::any_of(
      cases, [&](const Case& run) { return run.result.nodes != cases.front().result.nodes; });
}

/// The varied keys or their values, followed by `rest`.
Row row_of(const Case& run, bool keys, const Row& rest) {
  Row row;
  for (const auto& [key, value] : run.varied) row.push_back(keys ? key : value);
  row.insert(row.end(), rest.begin(), rest.end());
  return row;
}

/// Adds the headings, or the cells of `run`, if any case has a transport or dropped packets.
void add_transport(std::vector<std::string>& row, const std::vector<Case>& cases, const Case* run,
                   bool exact) {
  if (std::ranges::none_of(cases, has_transport_figures, &Case::result)) return;
  std::size_t rails = 0;
  for (const Case& other : cases) rails = std::max(rails, other.result.rail_bytes.size());
  const Result& result = (run != nullptr ? *run : cases.front()).result;
  for (const auto& [heading, cell] : transport_columns(result, rails, exact))
    row.push_back(run != nullptr ? cell : heading);
}

}  // namespace

Table comparison_table(const std::vector<Case>& cases) {
  const std::vector<std::optional<Scaling>> scalings = scalings_of(cases);
  const bool scales =
      std::ranges::any_of(scalings, [](const auto& scaling) { return scaling.has_value(); });
  const bool all_ok =
      std::ranges::all_of(cases, [](const Case& run) { return run.result.status == Status::ok; });
  Row headings{"time", "messages", "computing", "communicating", "waiting"};
  add_transport(headings, cases, nullptr, false);
  if (scales) headings.insert(headings.end(), {"speed-up", "efficiency"});
  if (!all_ok) headings.emplace_back("status");

  Table table(row_of(cases.front(), true, headings));
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Case& run = cases[index];
    const machine::CpuCycles& cpu = run.result.cpu;
    Row cells{sim::format_rounded(run.result.time, sim::Unit::picoseconds),
              grouped(run.result.messages), percent(cpu.computing, cpu.total()),
              percent(cpu.communicating, cpu.total()), percent(cpu.waiting, cpu.total())};
    if (!run.has_started()) std::ranges::fill(cells, unmeasured);
    add_transport(cells, cases, &run, false);
    if (scales) {
      const std::optional<Scaling>& scaling = scalings[index];
      cells.push_back(scaling ? fmt::format("{:.2f}", scaling->speedup) : unmeasured);
      cells.push_back(scaling ? fmt::format("{:.1f}%", 100 * scaling->efficiency) : unmeasured);
    }
    if (!all_ok) cells.push_back(status_name(run.result.status));
    table.add(row_of(run, false, cells));
  }
  return table;
}

Table comparison_sheet(const std::vector<Case>& cases) {
  Row headings{"status",        "time_ps",          "instructions",
               "messages",      "computing_cycles", "communicating_cycles",
               "waiting_cycles"};
  add_transport(headings, cases, nullptr, true);
  if (varies_nodes(cases)) headings.insert(headings.end(), {"speedup", "efficiency"});
  Table table(row_of(cases.front(), true, headings));
  const std::vector<std::optional<Scaling>> scalings = scalings_of(cases);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Case& run = cases[index];
    const Result& result = run.result;
    Row cells{status_name(result.status)};
    for (const std::uint64_t number :
         {result.time, result.instructions, result.messages, result.cpu.computing,
          result.cpu.communicating, result.cpu.waiting}) {
      cells.push_back(run.has_started() ? std::to_string(number) : "");
    }
    add_transport(cells, cases, &run, true);
    if (const auto& scaling = scalings[index])
      cells.insert(cells.end(),
                   {fmt::to_string(scaling->speedup), fmt::to_string(scaling->efficiency)});
    cells.resize(headings.size());
    table.add(row_of(run, false, cells));
  }
  return table;
}

Json comparison_json(const std::vector<Case>& cases) {
  Json runs = Json::array();
  const std::vector<std::optional<Scaling>> scalings = scalings_of(cases);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Case& run = cases[index];
    Json varied = Json::object();
    Json report = run.has_started() ? run_json(run.result) : unstarted_run_json(run.result);
    for (const auto& [key, value] : run.varied) varied.set(key, value);
    report.set("varied", std::move(varied));
    if (const auto& scaling = scalings[index]) {
      report.set("speedup", scaling->speedup)
          .set("efficiency", scaling->efficiency)
          .set("baseline_nodes", scaling->baseline_nodes);
    }
    runs.push(std::move(report));
  }
  return Json::object({{"runs", runs}});
}

}  // namespace weft::report
