// The figures by which topologies are compared.
#pragma once

#include <cstdint>
#include <string>

#include "network/topology/topology.hpp"

namespace weft::network {

struct MeasuredDistances {
  DistanceFigures figures;
  /// Otherwise they come from a sample of the nodes, and the diameter is a lower bound.
  bool exact = true;
};

struct Figures {
  std::string name;
  std::uint32_t nodes = 0;
  std::uint32_t degree = 0;  ///< The most routers that one node's outputs lead to.
  std::uint64_t links = 0;   ///< A two-way link counts once, like a one-way one.
  std::uint32_t switches = 0;
  std::uint64_t crosspoints = 0;  ///< In the switches: from each input to each other link's output.
  MeasuredDistances distances;
  Bisection bisection;
};

MeasuredDistances measure_distances(const Topology& topology);
Figures measure(const Topology& topology);

}  // namespace weft::network
