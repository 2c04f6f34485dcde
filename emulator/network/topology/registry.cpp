#include "network/topology/registry.hpp"

#include <fmt/format.h>

#include <numeric>

#include "network/topology/kinds/kinds.hpp"
#include "sim/error.hpp"
#include "sim/names.hpp"

namespace weft::network {
namespace {

/// Calls `work`, and blames the `topology` key for input that it refuses without naming a key.
template <class Work>
auto blaming(const TopologyConfig& config, Work work) {
  try {
    return work();
  } catch (const sim::SettingError&) {
    throw;
  } catch (const sim::InputError& error) {
    throw sim::SettingError("topology", fmt::format("'{:.80}': {}", config.spec, error.what()));
  }
}

}  // namespace

void TopologyConfig::declare(sim::Parameters& parameters) {
  parameters.text("topology", spec, "KIND:SIZE, then any :key=value",
                  "The shape and size of the network, such as mesh:8x8");
  parameters.list("links", links, "NODE.LINK - NODE.LINK, or -> for one way",
                  "The cables of a wired topology");
}

std::uint64_t stated_nodes(const TopologyConfig& config) {
  try {
    const std::vector<std::uint32_t> sides = Spec::parse(config.spec).sides;
    return std::accumulate(sides.begin(), sides.end(), std::uint64_t{!sides.empty()},
                           std::multiplies());
  } catch (const sim::InputError&) {
    return 0;  // Building it will say why, and where.
  }
}

TopologyRegistry::TopologyRegistry() {
  add(kinds::bus());
  add(kinds::crossbar());
  add(kinds::delta());
  add(kinds::clos());
  add(kinds::fat_tree());
  add(kinds::ring());
  add(kinds::complete());
  add(kinds::mesh());
  add(kinds::torus());
  add(kinds::mesh8());
  add(kinds::torus8());
  add(kinds::hex3());
  add(kinds::hex6());
  add(kinds::hypercube());
  add(kinds::tree());
  add(kinds::quadtree());
  add(kinds::shuffle_exchange());
  add(kinds::pm2i());
  add(kinds::dragonfly());
  add(kinds::wired());
}

const TopologyKind& TopologyRegistry::resolve(Spec& spec) const {
  std::vector<std::string> names;
  names.reserve(kinds_.size());
  for (const TopologyKind& kind : kinds_) names.push_back(kind.name);
  const TopologyKind& kind = kinds_[sim::find_name("topology", spec.kind, names)];
  spec.kind = kind.name;
  for (const auto& option : spec.options) {
    if (kind.options.empty()) throw sim::InputError(fmt::format("{} has no options", kind.name));
    sim::find_name("option", option.first, kind.options);
  }
  return kind;
}

std::unique_ptr<Topology> TopologyRegistry::make(const TopologyConfig& config) const {
  return blaming(config, [&] {
    Spec spec = Spec::parse(config.spec);
    const TopologyKind& kind = resolve(spec);
    if (spec.sides.empty() && !kind.example_size.empty()) {
      throw sim::InputError(
          fmt::format("it needs a size, such as {}:{}", kind.name, kind.example_size));
    }
    if (!config.links.empty() && !kind.example_size.empty()) {
      throw sim::SettingError(
          "links", fmt::format("{} has its own links; write 'topology: wired'", kind.name));
    }
    spec.links = config.links;
    std::unique_ptr<Topology> topology = kind.make(spec);
    topology->name_ = spec.text();
    return topology;
  });
}

std::string TopologyRegistry::resized(const TopologyConfig& config, std::uint32_t nodes) const {
  return blaming(config, [&] {
    if (nodes == 0 || nodes > most_nodes) {
      throw sim::InputError(fmt::format("a machine has from 1 to {} nodes", most_nodes));
    }
    Spec spec = Spec::parse(config.spec);
    const TopologyKind& kind = resolve(spec);
    spec.sides = even_shape(nodes, std::max<std::size_t>(spec.sides.size(), 1));
    if (kind.refit) kind.refit(spec);
    return spec.text();
  });
}

}  // namespace weft::network
