#include "network/topology/topology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/error.hpp"

namespace weft::network {

Point Topology::position(RouterId router) const {
  return on_circle(static_cast<double>(router) / routers(), routers());
}

Point Topology::on_circle(double turn, double places) {
  const double full_turn = 2 * std::numbers::pi;
  const double radius = std::max(places, 12.0) / full_turn;
  return {radius * std::sin(turn * full_turn), -radius * std::cos(turn * full_turn)};
}

RouterId Topology::add_routers(std::uint64_t count, std::uint64_t ports) {
  const std::uint64_t total = channels_.size() + count * ports;
  if (total > most_ports) {
    throw sim::InputError(
        fmt::format("it needs {} router ports or more, and the limit is {}", total, most_ports));
  }
  const RouterId first = routers();
  for (std::uint64_t added = 0; added < count; ++added) {
    first_port_.push_back(first_port_.back() + static_cast<std::uint32_t>(ports));
  }
  channels_.resize(total);
  return first;
}

void Topology::add_nodes(std::uint32_t count, std::uint64_t ports) {
  add_routers(count, ports);
  nodes_ += count;
}

}  // namespace weft::network
