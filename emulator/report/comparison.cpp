#include "report/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "report/run_report.hpp"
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

bool differs_only_in_size(const Case& a, const Case& b) {
  return std::ranges::equal(a.varied, b.varied, [](const auto& x, const auto& y) {
    return x == y || sets_size(x.first);
  });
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

bool sets_size(std::string_view key) { return key == "nodes" || key == "topology"; }

std::optional<Scaling> scaling_of(const Case& run, const std::vector<Case>& cases) {
  const Result* base = &run.result;
  bool has_other_size = false;
  for (const Case& other : cases) {
    if (other.result.status != Status::ok || !differs_only_in_size(run, other)) continue;
    has_other_size |= other.result.nodes != run.result.nodes;
    if (other.result.nodes < base->nodes) base = &other.result;
  }
  if (run.result.status != Status::ok || !has_other_size) return {};
  const double speedup = static_cast<double>(base->time) / static_cast<double>(run.result.time);
  return Scaling{speedup, speedup * base->nodes / run.result.nodes};
}

Table comparison_table(const std::vector<Case>& cases) {
  const bool scales = std::ranges::any_of(
      cases, [&](const Case& run) { return scaling_of(run, cases).has_value(); });
  const bool all_ok =
      std::ranges::all_of(cases, [](const Case& run) { return run.result.status == Status::ok; });
  Row headings{"time", "messages", "computing", "communicating", "waiting"};
  add_transport(headings, cases, nullptr, false);
  if (scales) headings.insert(headings.end(), {"speed-up", "efficiency"});
  if (!all_ok) headings.emplace_back("status");

  Table table(row_of(cases.front(), true, headings));
  for (const Case& run : cases) {
    const machine::CpuCycles& cpu = run.result.cpu;
    Row cells{sim::format_rounded(run.result.time, sim::Unit::picoseconds),
              grouped(run.result.messages), percent(cpu.computing, cpu.total()),
              percent(cpu.communicating, cpu.total()), percent(cpu.waiting, cpu.total())};
    add_transport(cells, cases, &run, false);
    if (scales) {
      const std::optional<Scaling> scaling = scaling_of(run, cases);
      cells.push_back(scaling ? fmt::format("{:.2f}", scaling->speedup) : "-");
      cells.push_back(scaling ? fmt::format("{:.1f}%", 100 * scaling->efficiency) : "-");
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
  for (const Case& run : cases) {
    const Result& result = run.result;
    Row cells{status_name(result.status)};
    for (const std::uint64_t number :
         {result.time, result.instructions, result.messages, result.cpu.computing,
          result.cpu.communicating, result.cpu.waiting}) {
      cells.push_back(std::to_string(number));
    }
    add_transport(cells, cases, &run, true);
    if (const auto scaling = scaling_of(run, cases))
      cells.insert(cells.end(),
                   {fmt::to_string(scaling->speedup), fmt::to_string(scaling->efficiency)});
    cells.resize(headings.size());
    table.add(row_of(run, false, cells));
  }
  return table;
}

Json comparison_json(const std::vector<Case>& cases) {
  Json runs = Json::array();
  for (const Case& run : cases) {
    Json varied = Json::object(), report = run_json(run.result);
    for (const auto& [key, value] : run.varied) varied.set(key, value);
    report.set("varied", std::move(varied));
    if (const auto scaling = scaling_of(run, cases))
      report.set("speedup", scaling->speedup).set("efficiency", scaling->efficiency);
    runs.push(std::move(report));
  }
  return Json::object({{"runs", runs}});
}

}  // namespace weft::report
