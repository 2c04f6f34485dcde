#pragma once

#include <string>
#include <vector>

#include "network/topology/topology.hpp"

namespace weft::report {

/// One picture, with the topologies side by side. `number_ports` labels both ends of each link.
std::string topology_svg(const std::vector<const network::Topology*>& topologies,
                         bool number_ports);

/// A graph for Graphviz, with the same places.
std::string topology_dot(const network::Topology& topology, bool number_ports);

}  // namespace weft::report
