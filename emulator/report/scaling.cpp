#include "report/scaling.hpp"

#include <algorithm>
#include <map>

#include "network/topology/registry.hpp"

namespace weft::report {

Choices family_of(const machine::Case& run) {
  Choices family = run.varied;
  const bool varies_nodes =
      std::erase_if(family, [](const auto& choice) { return choice.first == "nodes"; }) != 0;
  for (auto& [key, value] : family) {
    // Where `nodes` gives the size, a shape only tells how many dimensions there are.
    if (key != "topology" || varies_nodes) continue;
    network::Spec spec = network::Spec::parse(value);
    // This spells the kind as it is registered.
    const std::string tidy = network::resized(run.description.network.topology, run.result.nodes);
    spec.kind = network::Spec::parse(tidy).kind;
    spec.sides.clear();
    value = spec.text();
  }
  return family;
}

std::vector<std::optional<Scaling>> scalings_of(const std::vector<machine::Case>& cases) {
  std::map<Choices, std::vector<std::size_t>> families;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    if (cases[index].has_started() && cases[index].result.status == machine::Status::ok)
      families[family_of(cases[index])].push_back(index);
  }
  const auto size_then_time = [&](std::size_t index) {
    return std::pair(cases[index].result.nodes, cases[index].result.time);
  };
  std::vector<std::optional<Scaling>> scalings(cases.size());
  for (const auto& [family, members] : families) {
    const auto [smallest, largest] = std::ranges::minmax(members, {}, size_then_time);
    const machine::Result& base = cases[smallest].result;
    if (cases[largest].result.nodes == base.nodes) continue;
    for (const std::size_t index : members) {
      const machine::Result& result = cases[index].result;
      const double speedup = static_cast<double>(base.time) / static_cast<double>(result.time);
      scalings[index] = {speedup, speedup * base.nodes / result.nodes, base.nodes};
    }
  }
  return scalings;
}

}  // namespace weft::report
