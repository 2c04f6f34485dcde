// What `weft route` prints.
#pragma once

#include <string>
#include <vector>

#include "network/traffic/journey.hpp"

namespace weft::report {

struct RouteResult {
  const network::Fabric& fabric;
  network::NodeId source;
  std::vector<network::NodeId> targets;
  bool multicast;
  bool with_tables;
  network::Journey journey;
};

std::string route_text(const RouteResult& result);
std::string route_json(const RouteResult& result);

}  // namespace weft::report
