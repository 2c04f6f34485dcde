#include "network/routing/registry.hpp"

#include <fmt/format.h>

#include "network/routing/algorithms/algorithms.hpp"
#include "sim/error.hpp"
#include "sim/names.hpp"

namespace weft::network {

RoutingRegistry::RoutingRegistry() { add(algorithms::dimension_order()); }

std::vector<std::string> RoutingRegistry::names() const {
  std::vector<std::string> names;
  names.reserve(kinds_.size());
  for (const RoutingKind& kind : kinds_) names.push_back(kind.name);
  return names;
}

std::unique_ptr<Routing> RoutingRegistry::make(const RoutingConfig& config,
                                               const Topology& topology) const {
  try {
    const RoutingKind& kind =
        kinds_[sim::find_name("routing", routing_name(config, topology), names())];
    if (auto routing = kind.make({config, topology, *this})) return routing;
    throw sim::InputError(fmt::format("{} routing needs {}; for {}, use '{}' or 'auto'", kind.name,
                                      kind.needs, topology.name(), topology.default_routing()));
  } catch (const sim::SettingError&) {
    throw;
  } catch (const sim::InputError& error) {
    throw sim::SettingError("network.routing", error.what());
  }
}

std::unique_ptr<Routing> RoutingRequest::make_default() const {
  return registry.make({}, topology);
}

void RoutingConfig::declare(sim::Parameters& parameters, const RoutingRegistry& registry) {
  std::vector<std::string> names = registry.names();
  names.insert(names.begin(), "auto");
  parameters.choice("network.routing", name, names,
                    "How packets find their way; auto follows the topology");
}

std::string routing_name(const RoutingConfig& config, const Topology& topology) {
  return config.name == "auto" ? std::string(topology.default_routing()) : config.name;
}

}  // namespace weft::network
