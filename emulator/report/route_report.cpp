#include "report/route_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "machine/node_list.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

namespace weft::report {
namespace {

using network::Crossing;
using network::MulticastTree;
using network::NodeId;
using network::RouterId;

MulticastTree tree_of(const RouteResult& result) {
  return result.fabric.multicast_tree(result.source, result.targets);
}

/// The routers that the packet or its copies pass, each once.
std::vector<RouterId> routers_of(const RouteResult& result) {
  std::vector<RouterId> routers = result.journey.path;
  if (result.multicast) {
    routers.clear();
    for (const MulticastTree::Branch& branch : tree_of(result).branches)
      routers.push_back(branch.router);
  }
  std::set<RouterId> seen;
  std::erase_if(routers, [&](RouterId router) { return !seen.insert(router).second; });
  return routers;
}

/// Calls `visit(router, port, next router, targets)` for each entry of each table on the way.
template <class Visit>
void visit_tables(const RouteResult& result, Visit visit) {
  for (const RouterId router : routers_of(result)) {
    const std::vector<std::vector<NodeId>> table = network::routing_table(result.fabric, router);
    for (network::PortId port = 0; port < table.size(); ++port) {
      if (!table[port].empty())
        visit(router, port, result.fabric.topology().ports(router)[port].router, table[port]);
    }
  }
}

std::string channel_name(const network::Topology& topology, const Crossing& crossing) {
  const std::span<const network::Channel> ports = topology.ports(crossing.router);
  if (crossing.port < ports.size())
    return fmt::format("{} -> {}", crossing.router, ports[crossing.port].router);
  return crossing.port == ports.size() ? "eject" : "inject";
}

/// A row for each channel, and a column for each cycle, or for several if there are many.
std::string time_space_diagram(const RouteResult& result) {
  constexpr sim::Cycle most_columns = 80;
  constexpr std::string_view symbols = "H##pa";  // In the order of Crossing::Cargo.
  const sim::Cycle latency = result.journey.latency;
  const sim::Cycle scale = (latency + most_columns - 1) / most_columns;
  const sim::Cycle columns = (latency + scale - 1) / scale;
  std::vector<std::string> names;
  std::map<std::string, std::string> rows;
  for (const Crossing& crossing : result.journey.crossings) {
    const std::string name = channel_name(result.fabric.topology(), crossing);
    const auto [row, added] = rows.try_emplace(name, columns, '.');
    if (added) names.push_back(name);
    for (sim::Cycle column = crossing.begin / scale;
         column < columns && column * scale < crossing.end; ++column) {
      char& cell = row->second[column];
      if (cell == '.') cell = symbols[static_cast<std::size_t>(crossing.cargo)];
    }
  }
  const std::size_t width = std::ranges::max(names, {}, &std::string::size).size();
  const Crossing::Cargo leader = result.journey.crossings.front().cargo;
  std::string text = fmt::format(
      "\nTime runs to the right, {} cycle{} a column: {}\n", scale, scale == 1 ? "" : "s",
      leader == Crossing::Cargo::probe  ? "p probe, a acknowledgement, # data"
      : leader == Crossing::Cargo::head ? "H head, # other flits"
                                        : "# the packet");
  for (const std::string& name : names)
    text += fmt::format("{:>{}}  {}\n", name, width + 2, rows[name]);
  return text;
}

std::string tree_text(const RouteResult& result) {
  const MulticastTree tree = tree_of(result);
  Table table({"depth", "from", "to", "delivers"});
  for (const MulticastTree::Branch& branch : std::span(tree.branches).subspan(1)) {
    table.add({fmt::to_string(branch.depth), fmt::to_string(tree.branches[branch.parent].router),
               fmt::to_string(branch.router), branch.delivers ? "yes" : ""});
  }
  return fmt::format("traffic  {} channels\ndepth    {}\nlatency  {} cycles\n\n{}", tree.traffic,
                     tree.depth, result.journey.latency, table.text());
}

std::string path_text(const RouteResult& result) {
  const network::Journey& journey = result.journey;
  return fmt::format("path     {}\nhops     {}\nlatency  {} cycles for {} flits\n{}",
                     fmt::join(journey.path, " -> "), journey.path.size() - 1, journey.latency,
                     result.fabric.config().packet_flits, time_space_diagram(result));
}

Json tree_json(const RouteResult& result) {
  const MulticastTree tree = tree_of(result);
  Json channels = Json::array();
  for (const MulticastTree::Branch& branch : std::span(tree.branches).subspan(1))
    channels.push(std::vector{tree.branches[branch.parent].router, branch.router});
  return Json::object({{"traffic", tree.traffic},
                       {"depth", tree.depth},
                       {"latency_cycles", result.journey.latency},
                       {"channels", std::move(channels)}});
}

}  // namespace

std::string route_text(const RouteResult& result) {
  std::string text = result.multicast ? tree_text(result) : path_text(result);
  if (!result.with_tables) return text;
  Table table({"router", "port", "next", "for nodes"});
  visit_tables(result,
               [&](RouterId router, network::PortId port, RouterId next, const auto& nodes) {
                 table.add({fmt::to_string(router), fmt::to_string(port), fmt::to_string(next),
                            machine::format_node_list(nodes)});
               });
  return text + "\n" + table.text();
}

std::string route_json(const RouteResult& result) {
  const network::Journey& journey = result.journey;
  Json json = result.multicast ? tree_json(result)
                               : Json::object({{"path", journey.path},
                                               {"hops", journey.path.size() - 1},
                                               {"latency_cycles", journey.latency}});
  if (!result.with_tables) return json.pretty();
  Json tables = Json::array();
  visit_tables(
      result, [&](RouterId router, network::PortId port, RouterId next, const auto& nodes) {
        tables.push(
            Json::object({{"router", router}, {"port", port}, {"next", next}, {"nodes", nodes}}));
      });
  return json.set("tables", std::move(tables)).pretty();
}

}  // namespace weft::report
