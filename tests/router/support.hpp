#pragma once

#include <string>
#include <vector>

#include "network/config.hpp"

namespace weft::network {

/// A configuration from settings such as "switching=circuit", without their "network.".
inline Config configure(const std::string& topology, const std::vector<std::string>& settings) {
  Config config;
  config.topology.spec = topology;
  sim::Parameters parameters;
  config.declare(parameters);
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    parameters.find("network." + setting.substr(0, equals)).parse(setting.substr(equals + 1));
  }
  return config;
}

}  // namespace weft::network
