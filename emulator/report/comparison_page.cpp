#include "report/comparison_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "report/comparison.hpp"
#include "report/run_report.hpp"
#include "sim/quantity.hpp"

namespace weft::report {
namespace {

using machine::Result;
using machine::Status;

constexpr std::size_t most_failures_shown = 16;

/// The varied values. Only a number needs its key beside it.
std::string name_of(const Case& run, bool with_size = true) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : run.varied) {
    if (!with_size && sets_size(key)) continue;
    const bool is_number = value.find_first_of("0123456789") == 0;
    parts.push_back(is_number ? fmt::format("{} {}", key.substr(key.find('.') + 1), value) : value);
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> labels_of(const std::vector<Case>& cases) {
  std::vector<std::string> labels;
  for (const Case& run : cases) {
    const Status status = run.result.status;
    labels.push_back(name_of(run) + (status == Status::ok ? "" : " (" + status_name(status) + ")"));
  }
  return labels;
}

void add_figures(Page& page, const std::vector<Case>& cases) {
  page.add_figure("cases", grouped(cases.size()));
  std::vector<const Case*> finished;
  for (const Case& run : cases) {
    if (run.result.status == Status::ok) finished.push_back(&run);
  }
  if (finished.size() < cases.size())
    page.add_figure("went wrong", grouped(cases.size() - finished.size()));
  if (finished.empty()) return;
  const auto [fastest, slowest] =
      std::ranges::minmax(finished, {}, [](const Case* run) { return run->result.time; });
  page.add_figure("fastest", name_of(*fastest));
  page.add_figure("its time", sim::format_rounded(fastest->result.time, sim::Unit::picoseconds));
  page.add_figure("slowest", name_of(*slowest));
  page.add_figure("slower by",
                  fmt::format("{:.2f}×", static_cast<double>(slowest->result.time) /
                                             static_cast<double>(fastest->result.time)));
}

BarChart time_bars(const std::vector<Case>& cases) {
  BarChart chart{{"emulated time", Axis::Unit::picoseconds},
                 labels_of(cases),
                 {{"computing", {}}, {"communicating", {}}, {"waiting", {}}}};
  for (const Case& run : cases) {
    const machine::CpuCycles& cpu = run.result.cpu;
    const double cycle_time = static_cast<double>(run.result.time) /
                              static_cast<double>(std::max<std::uint64_t>(cpu.total(), 1));
    auto series = chart.series.begin();
    for (const std::uint64_t cycles : {cpu.computing, cpu.communicating, cpu.waiting})
      (series++)->values.push_back(cycle_time * static_cast<double>(cycles));
  }
  return chart;
}

BarChart plain_bars(const std::vector<Case>& cases, const std::string& label,
                    double (*measure)(const Result&)) {
  BarChart chart{{label}, labels_of(cases), {{label, {}}}};
  for (const Case& run : cases) chart.series.front().values.push_back(measure(run.result));
  return chart;
}

/// A line for each design that ran at several sizes.
LineChart scaling_lines(const std::vector<Case>& cases, Axis axis, double Scaling::*figure) {
  LineChart chart{{"nodes", Axis::Unit::number, true}, std::move(axis), {}};
  for (const Case& run : cases) {
    const std::optional<Scaling> scaling = scaling_of(run, cases);
    if (!scaling) continue;
    const std::string name = name_of(run, false);
    auto series = std::ranges::find(chart.series, name, &LineChart::Series::name);
    if (series == chart.series.end()) series = chart.series.insert(series, {name, {}});
    series->points.push_back({static_cast<double>(run.result.nodes), (*scaling).*figure});
  }
  for (LineChart::Series& series : chart.series)
    std::ranges::stable_sort(series.points, {}, &LineChart::Point::x);
  return chart;
}

void add_scaling(Page& page, const std::vector<Case>& cases) {
  const LineChart speedup = scaling_lines(cases, {"speed-up"}, &Scaling::speedup);
  if (speedup.series.empty()) return;
  page.add({"Speed-up", "Against the smallest machine that is otherwise the same."}, speedup);
  page.add({"Efficiency", "The speed-up, over the growth in nodes."},
           scaling_lines(cases, {"efficiency", Axis::Unit::fraction}, &Scaling::efficiency));
}

void add_failures(Page& page, const std::vector<Case>& cases) {
  std::size_t shown = 0;
  for (const Case& run : cases) {
    if (run.result.status == Status::ok || ++shown > most_failures_shown) continue;
    page.add_text({"What went wrong with " + name_of(run), "", true},
                  run.output_tail + run.result.message);
  }
}

}  // namespace

Page comparison_page(const std::vector<Case>& cases, std::string title) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : cases.front().varied) keys.push_back(key);
  Page page(std::move(title), fmt::format("Compared by {}", fmt::join(keys, " and ")));
  add_figures(page, cases);
  page.add({"Time", "Each run is divided by what its CPUs did, on average.", true},
           time_bars(cases));
  add_scaling(page, cases);
  page.add(
      {"Cost of communication", "What the CPUs spent in the messaging library and interrupts."},
      plain_bars(cases, "CPU cycles a message", [](const Result& result) {
        return result.messages == 0 ? 0
                                    : static_cast<double>(result.cpu.communicating) /
                                          static_cast<double>(result.messages);
      }));
  page.add({"Packet latency", "The mean, from when a packet is sent until its tail has arrived."},
           plain_bars(cases, "network cycles",
                      [](const Result& result) { return result.network.latency.mean(); }));
  page.add({"Results", "", true}, comparison_table(cases));
  add_failures(page, cases);
  return page;
}

}  // namespace weft::report
