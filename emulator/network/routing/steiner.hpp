#pragma once

#include <optional>
#include <span>
#include <vector>

#include "network/topology/topology.hpp"

namespace weft::network {

/// The outputs used by a tree with the fewest channels from `source` to `targets`, parents first
/// (Dreyfus and Wagner, 1971). The work triples with each target, so it gives nothing if the
/// network's ports times 3^targets are over a million.
std::optional<std::vector<Channel>> least_tree(const Topology& topology, NodeId source,
                                               std::span<const NodeId> targets);

}  // namespace weft::network
