#include "report/traffic_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/json.hpp"

namespace weft::report {
namespace {

using network::ChannelCount;
using network::LoadPoint;

network::RouterId far_end(const TrafficResult& result, const ChannelCount& channel) {
  return result.fabric->topology().ports(channel.router)[channel.port].router;
}

/// The share of the measured time for which a channel with this many flits was busy.
double utilisation(const TrafficResult& result, std::uint64_t flits) {
  return static_cast<double>(flits * result.fabric->timing().period) /
         static_cast<double>(result.cycles);
}

double busiest(const TrafficResult& result, const LoadPoint& point) {
  std::uint64_t flits = 0;
  for (const ChannelCount& channel : point.statistics.channels)
    flits = std::max(flits, channel.flits);
  return utilisation(result, flits);
}

double highest_stable_load(const TrafficResult& result) {
  double load = 0;
  for (const LoadPoint& point : result.points) {
    if (point.stable()) load = std::max(load, point.offered);
  }
  return load;
}

/// A figure of the delivered packets, of which there may be none.
template <class Value>
std::optional<Value> measured(const LoadPoint& point, Value value) {
  return point.statistics.packets == 0 ? std::nullopt : std::optional(value);
}

std::vector<std::string> figures(const TrafficResult& result, const LoadPoint& point) {
  const network::Histogram& latency = point.statistics.latency;
  const auto shown = [&](const std::string& text) { return measured(point, text).value_or(""); };
  return {fmt::format("{:.4f}", point.offered),
          fmt::format("{:.4f}", point.accepted),
          shown(fmt::format("{:.2f}", latency.mean())),
          shown(fmt::to_string(latency.percentile(50))),
          shown(fmt::to_string(latency.percentile(90))),
          shown(fmt::to_string(latency.percentile(99))),
          shown(fmt::to_string(latency.most())),
          shown(fmt::format("{:.3f}", point.mean_hops())),
          fmt::format("{:.3f}", busiest(result, point))};
}

Table channel_table(const TrafficResult& result) {
  Table table({"offered", "from", "port", "to", "flits", "utilisation"});
  for (const LoadPoint& point : result.points) {
    for (const ChannelCount& channel : point.statistics.channels) {
      table.add({fmt::format("{:.4f}", point.offered), fmt::to_string(channel.router),
                 fmt::to_string(channel.port), fmt::to_string(far_end(result, channel)),
                 fmt::to_string(channel.flits),
                 fmt::format("{:.3f}", utilisation(result, channel.flits))});
    }
  }
  return table;
}

Json point_json(const TrafficResult& result, const LoadPoint& point) {
  const network::Statistics& statistics = point.statistics;
  const network::Histogram& latency = statistics.latency;
  Json json = Json::object({{"offered", point.offered},
                            {"accepted", point.accepted},
                            {"latency_cycles", measured(point, latency.mean())},
                            {"hops", measured(point, point.mean_hops())},
                            {"saturated", point.saturated},
                            {"deadlock", !point.deadlock.empty()},
                            {"latency_p50", measured(point, latency.percentile(50))},
                            {"latency_p90", measured(point, latency.percentile(90))},
                            {"latency_p99", measured(point, latency.percentile(99))},
                            {"latency_max", measured(point, latency.most())},
                            {"busiest_channel", busiest(result, point)},
                            {"packets", statistics.packets},
                            {"discards", statistics.discards},
                            {"deflections", statistics.deflections}});
  if (!point.deadlock.empty()) json.set("deadlock_cycle", point.deadlock);
  if (!result.with_channels) return json;
  Json channels = Json::array();
  for (const ChannelCount& channel : statistics.channels) {
    channels.push(Json::object({{"from", channel.router},
                                {"port", channel.port},
                                {"to", far_end(result, channel)},
                                {"flits", channel.flits},
                                {"utilisation", utilisation(result, channel.flits)}}));
  }
  json.set("channels", std::move(channels));
  return json;
}

}  // namespace

Table traffic_table(const TrafficResult& result) {
  const network::Collision collision = result.fabric->config().collision;
  const bool discards = collision == network::Collision::discard;
  const bool counts_collisions = discards || collision == network::Collision::deflect;
  std::vector<std::string> headings{"offered", "accepted", "latency", "p50",    "p90",
                                    "p99",     "max",      "hops",    "busiest"};
  if (counts_collisions) headings.emplace_back(discards ? "discards" : "deflections");
  headings.emplace_back("state");
  Table table(headings);
  for (const LoadPoint& point : result.points) {
    std::vector<std::string> row = figures(result, point);
    if (counts_collisions)
      row.push_back(grouped(point.statistics.discards + point.statistics.deflections));
    row.emplace_back(point.stable() ? "stable" : point.saturated ? "saturated" : "deadlock");
    table.add(std::move(row));
  }
  return table;
}

std::string traffic_text(const TrafficResult& result) {
  std::string text = fmt::format(
      "{} traffic on {}, {} routing\nLoads in flits per node per cycle; latency in cycles\n\n{}",
      result.pattern, result.fabric->topology().name(), result.fabric->config().routing.name,
      traffic_table(result).text());
  if (result.searched)
    text += fmt::format("\nThe highest stable load is {:.3g}.\n", highest_stable_load(result));
  if (result.with_channels) text += "\n" + channel_table(result).text();
  return text;
}

std::string traffic_json(const TrafficResult& result) {
  Json points = Json::array();
  for (const LoadPoint& point : result.points) points.push(point_json(result, point));
  Json json = Json::object({{"topology", result.fabric->topology().name()},
                            {"routing", result.fabric->config().routing.name},
                            {"pattern", result.pattern},
                            {"cycles", result.cycles}});
  if (result.searched) json.set("saturation", highest_stable_load(result));
  return json.set("points", std::move(points)).pretty();
}

std::string traffic_csv(const TrafficResult& result) {
  if (result.with_channels) return channel_table(result).csv();
  Table table({"offered", "accepted", "latency_cycles", "latency_p50", "latency_p90", "latency_p99",
               "latency_max", "hops", "busiest_channel", "discards", "deflections", "saturated",
               "deadlock"});
  for (const LoadPoint& point : result.points) {
    std::vector<std::string> row = figures(result, point);
    row.insert(
        row.end(),
        {fmt::to_string(point.statistics.discards), fmt::to_string(point.statistics.deflections),
         fmt::to_string(point.saturated), fmt::to_string(!point.deadlock.empty())});
    table.add(std::move(row));
  }
  return table.csv();
}

}  // namespace weft::report
