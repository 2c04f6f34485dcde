#include "node/backplane.hpp"

#include <algorithm>

namespace weft::node {

network::NodeId Backplane::first_node(sim::PartitionId id) const {
  const network::NodeId first = sim::Division(machine_nodes(), partition.partitions()).begin(id);
  return window != nullptr ? window->nodes_below(first) : std::min(first, nodes);
}

}  // namespace weft::node
