#include "report/transport_report.hpp"

#include <fmt/format.h>

#include "report/table.hpp"
#include "sim/quantity.hpp"

namespace weft::report {

void add_transport_json(const machine::Result& result, Json& report) {
  Json rails = Json::array();
  for (const std::uint64_t bytes : result.rail_bytes) rails.push(Json::object({{"bytes", bytes}}));
  report.set("rails", std::move(rails));
  report.set("faults", Json::object({{"lost_packets", result.network.lost},
                                     {"cut_off_packets", result.network.cut_off},
                                     {"corrupted_packets", result.network.corrupted}}));
  const machine::TransportFigures& transport = result.transport;
  Json figures = Json::object({{"name", transport.name}});
  for (const auto& [key, value] : std::initializer_list<std::pair<const char*, std::uint64_t>>{
           {"connections", transport.connections()},
           {"chunks", transport.chunks},
           {"retransmissions", transport.retransmissions},
           {"needed_retransmissions", transport.needed()},
           {"needless_retransmissions", transport.needless},
           {"reordered_chunks", transport.reordered},
           {"head_of_line_blocking_ps", transport.blocked},
           {"timeouts", transport.timeouts},
           {"failed_paths", transport.failed_paths},
           {"bad_checksums", transport.bad_checksums}})
    figures.set(key, measured_if(transport.name != "none", value));
  report.set("transport", std::move(figures));
}

std::string transport_summary(const machine::Result& result) {
  // The message of a run that went wrong has the faults already.
  std::string text = result.status == machine::Status::ok ? result.faults : "";
  if (result.transport.name == "none") return text;
  std::vector<std::string> figures;
  for (const auto& [heading, cell] : transport_columns(result, result.rail_bytes.size(), false))
    figures.push_back(fmt::format("{} {}", heading, cell));
  return text + fmt::format("{}: {}\n", result.transport.name, fmt::join(figures, ", "));
}

bool has_transport_figures(const machine::Result& result) {
  return result.transport.name != "none" || result.network.dropped() != 0;
}

std::vector<std::pair<std::string, std::string>> transport_columns(const machine::Result& result,
                                                                   std::size_t rails, bool exact) {
  std::vector<std::pair<std::string, std::string>> columns;
  using Figure = std::optional<std::uint64_t>;
  const auto add = [&](const std::string& heading, const std::string& field, Figure value,
                       sim::Unit unit = sim::Unit::count) {
    if (exact) {
      columns.emplace_back(field, value ? std::to_string(*value) : "");
    } else if (!value) {
      columns.emplace_back(heading, unmeasured);
    } else {
      columns.emplace_back(
          heading, unit == sim::Unit::count ? grouped(*value) : sim::format_rounded(*value, unit));
    }
  };
  const machine::TransportFigures& transport = result.transport;
  const auto own = [&](std::uint64_t value) { return transport.name != "none" ? value : Figure(); };
  add("connections", "connections", own(transport.connections()));
  add("dropped", "dropped_packets",
      result.rail_bytes.empty() ? Figure() : result.network.dropped());
  add("resent", "retransmissions", own(transport.retransmissions));
  add("needless", "needless_retransmissions", own(transport.needless));
  add("reordered", "reordered_chunks", own(transport.reordered));
  add("blocked", "head_of_line_blocking_ps", own(transport.blocked), sim::Unit::picoseconds);
  for (std::size_t rail = 0; rail < rails; ++rail) {
    add(fmt::format("rail {}", rail), fmt::format("rail_{}_bytes", rail),
        rail < result.rail_bytes.size() ? result.rail_bytes[rail] : Figure(), sim::Unit::bytes);
  }
  return columns;
}

}  // namespace weft::report
