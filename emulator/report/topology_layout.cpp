#include "report/topology_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/error.hpp"

namespace weft::report {
namespace {

using network::Channel;
using network::Point;
using network::RouterId;
using network::Topology;
using Link = TopologyLayout::Link;

void enclose(TopologyLayout& layout, Point point) {
  layout.least = {std::min(layout.least.x, point.x), std::min(layout.least.y, point.y)};
  layout.most = {std::max(layout.most.x, point.x), std::max(layout.most.y, point.y)};
}

void add_links(const Topology& topology, TopologyLayout& layout) {
  const double right_edge = layout.most.x + 2;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    for (network::PortId port = 0; port < topology.ports(router).size(); ++port) {
      const Channel far = topology.ports(router)[port];
      if (!far.wired()) continue;
      Link link{{router, port},
                far,
                layout.marks[router].at,
                layout.marks[far.router].at,
                topology.two_way(router, port)};
      if (link.two_way && std::pair(far.router, far.port) < std::pair(router, port)) continue;
      if (topology.is_bus(far.router)) link.to.x = link.from.x;
      if (!link.two_way && router >= topology.nodes() && far.router < topology.nodes()) {
        link.to.x = right_edge;
        layout.marks.push_back({far.router, link.to});
      }
      layout.links.push_back(link);
    }
  }
}

bool hits_a_router(const Link& link, const std::vector<TopologyLayout::Mark>& marks) {
  const Point way{link.to.x - link.from.x, link.to.y - link.from.y};
  const double length = link.length();
  return std::ranges::any_of(marks, [&](const TopologyLayout::Mark& mark) {
    const Point offset{mark.at.x - link.from.x, mark.at.y - link.from.y};
    const double along = offset.x * way.x + offset.y * way.y;
    const double aside = offset.x * way.y - offset.y * way.x;
    return std::abs(aside) < 0.1 * length && along > 0.1 && along < length * length - 0.1;
  });
}

void bend_links(TopologyLayout& layout) {
  // In a larger picture, no single link can be followed anyway.
  const bool detailed = layout.links.size() * layout.marks.size() <= 200'000'000;
  const bool one_row = layout.least.y == layout.most.y;
  std::map<std::pair<RouterId, RouterId>, int> drawn;
  for (Link& link : layout.links) {
    const bool blocked =
        (detailed && hits_a_router(link, layout.marks)) || (one_row && !link.two_way);
    if (blocked) link.bulge = one_row ? 0.25 + 0.2 * link.length() : 0.42 + 0.01 * link.length();
    link.bulge += 0.22 * drawn[{link.output.router, link.input.router}]++;
    const bool has_opposite = drawn.contains({link.input.router, link.output.router});
    if (has_opposite && link.bulge == 0) link.bulge = link.length() > 0 ? 0.22 : 0.6;
  }
}

}  // namespace

double Link::length() const { return std::hypot(to.x - from.x, to.y - from.y); }

Point Link::point(double along, double aside) const {
  // A link from a router to itself stands above it.
  if (length() == 0) return {from.x + along - 0.5, from.y - aside};
  const Point way{to.x - from.x, to.y - from.y};
  return {from.x + along * way.x + aside * way.y / length(),
          from.y + along * way.y - aside * way.x / length()};
}

TopologyLayout lay_out(const Topology& topology) {
  constexpr std::uint32_t most_ports = 1U << 19;
  if (const std::uint32_t ports = topology.port_index(topology.routers()); ports > most_ports) {
    throw sim::InputError(fmt::format("{} has {} router ports, and a drawing at most {}",
                                      topology.name(), ports, most_ports));
  }
  TopologyLayout layout{{}, {}, topology.position(0), topology.position(0)};
  for (RouterId router = 0; router < topology.routers(); ++router) {
    layout.marks.push_back({router, topology.position(router)});
    enclose(layout, layout.marks.back().at);
  }
  add_links(topology, layout);
  bend_links(layout);
  for (const Link& link : layout.links) {
    enclose(layout, link.to);
    enclose(layout, link.point(0.5, link.bulge));
  }
  return layout;
}

}  // namespace weft::report
