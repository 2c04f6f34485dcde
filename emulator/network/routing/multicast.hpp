// The trees along which routers copy a packet to many nodes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "network/topology/shortest_paths.hpp"
#include "network/topology/topology.hpp"

namespace weft::network {

enum class MulticastKind : std::uint8_t {
  unicast,   ///< A separate message to each node.
  shortest,  ///< Shortest paths, which share their beginnings.
  steiner,   ///< As few channels as can be found.
};

struct MulticastTree {
  /// One copy of the packet in one router. Only under `unicast` can a router have several.
  struct Branch {
    RouterId router;
    std::uint32_t parent;  ///< Its index. The root is its own parent.
    PortId port;           ///< The parent's output port that leads here.
    std::uint32_t depth;
    bool delivers;                                ///< Whether this router's node is a target.
    std::uint32_t first_child = 0, children = 0;  ///< A run of indices.
  };

  std::vector<Branch> branches;  ///< The root, at the source, and then level by level.
  std::uint64_t traffic = 0;     ///< Channels used. A transfer on a bus counts as one.
  std::uint32_t depth = 0;
};

/// It holds no changing state, so all partitions share one. `topology` must outlive it.
class MulticastPlanner {
 public:
  explicit MulticastPlanner(const Topology& topology) : paths_(topology) {}

  /// `targets` are nodes, in any order. They may repeat, and include the source.
  MulticastTree tree(MulticastKind kind, NodeId source, std::span<const NodeId> targets) const;
  /// To every other node, by shortest paths: the binomial tree on a hypercube.
  MulticastTree broadcast(NodeId source) const;

 private:
  ShortestPaths paths_;
};

}  // namespace weft::network
