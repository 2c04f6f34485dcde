#include "network/routing/multicast.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "network/routing/steiner.hpp"
#include "network/topology/search.hpp"

namespace weft::network {
namespace {

using Branch = MulticastTree::Branch;
/// A tree as it grows: parents come before their children.
using Branches = std::vector<Branch>;

Branches root(NodeId source) { return {{source, 0, 0, 0, false}}; }

std::uint32_t extend(const Topology& topology, Branches& tree, std::uint32_t parent, PortId port) {
  const RouterId next = topology.ports(tree[parent].router)[port].router;
  tree.push_back({next, parent, port, tree[parent].depth + 1, false});
  return static_cast<std::uint32_t>(tree.size() - 1);
}

/// Orders the branches level by level, and counts.
MulticastTree finish(const Topology& topology, Branches grown) {
  for (std::size_t i = 1; i < grown.size(); ++i) ++grown[grown[i].parent].children;
  std::vector<std::uint32_t> by_parent(grown.size());
  std::uint32_t end = 0;
  for (Branch& branch : grown) branch.first_child = end += branch.children;
  for (auto i = static_cast<std::uint32_t>(grown.size() - 1); i > 0; --i) {
    by_parent[--grown[grown[i].parent].first_child] = i;
  }
  MulticastTree tree;
  tree.branches.reserve(grown.size());
  tree.branches.push_back(grown[0]);
  for (std::uint32_t i = 0; i < grown.size(); ++i) {
    const Branch branch = tree.branches[i];
    tree.branches[i].first_child = static_cast<std::uint32_t>(tree.branches.size());
    for (std::uint32_t child = 0; child < branch.children; ++child) {
      tree.branches.push_back(grown[by_parent[branch.first_child + child]]);
      tree.branches.back().parent = i;
    }
    if (!topology.is_bus(branch.router)) tree.traffic += branch.children;
    tree.depth = branch.depth;
  }
  return tree;
}

/// A tree that holds each router once, and grows by shortest paths.
class Grafter {
 public:
  Grafter(const ShortestPaths& paths, NodeId source)
      : paths_(paths), tree_(root(source)), index_{{source, 0}} {}

  const Branches& tree() const { return tree_; }

  std::uint32_t step(std::uint32_t from, PortId port) {
    const RouterId next = paths_.topology().ports(tree_[from].router)[port].router;
    const auto [entry, fresh] = index_.try_emplace(next, 0);
    if (fresh) entry->second = extend(paths_.topology(), tree_, from, port);
    return entry->second;
  }
  std::uint32_t index(RouterId router) const { return index_.at(router); }

  void reach(std::uint32_t from, NodeId target) {
    while (tree_[from].router != target) {
      from = step(from, paths_.first_exit(tree_[from].router, target));
    }
    tree_[from].delivers = true;
  }

 private:
  const ShortestPaths& paths_;
  Branches tree_;
  std::unordered_map<RouterId, std::uint32_t> index_;
};

Branches separate(const ShortestPaths& paths, NodeId source, std::span<const NodeId> targets) {
  Branches tree = root(source);
  for (const NodeId target : targets) {
    std::uint32_t at = 0;
    while (tree[at].router != target) {
      at = extend(paths.topology(), tree, at, paths.first_exit(tree[at].router, target));
    }
    tree[at].delivers = true;
  }
  return tree;
}

/// The same tree as that of the lowest exits, from one search of the whole network.
Branches searched(const Topology& topology, NodeId source, std::span<const NodeId> targets) {
  Search search(topology);
  search.from(source);
  std::vector<bool> needed(topology.routers());
  for (RouterId at : targets) {
    for (; at != source && !needed[at]; at = search.parent(at).router) needed[at] = true;
  }
  Branches tree = root(source);
  std::vector<std::uint32_t> index(topology.routers());
  for (const RouterId router : search.order()) {
    const Channel parent = search.parent(router);
    if (needed[router]) index[router] = extend(topology, tree, index[parent.router], parent.port);
  }
  for (const NodeId target : targets) tree[index[target]].delivers = true;
  return tree;
}

Branches shortest(const ShortestPaths& paths, NodeId source, std::span<const NodeId> targets) {
  constexpr std::size_t sparse = 64;
  if (targets.size() * sparse > paths.topology().routers()) {
    return searched(paths.topology(), source, targets);
  }
  Grafter grafter(paths, source);
  for (const NodeId target : targets) grafter.reach(0, target);
  return grafter.tree();
}

/// Joins the target nearest to the tree, again and again (Takahashi and Matsuyama, 1980).
Branches nearest_first(const ShortestPaths& paths, NodeId source, std::span<const NodeId> targets) {
  struct Waiting {
    NodeId node;
    std::uint32_t distance, branch;
  };
  std::vector<Waiting> waiting;
  for (const NodeId target : targets) waiting.push_back({target, ~0U, 0});
  Grafter grafter(paths, source);
  for (std::uint32_t measured = 0; !waiting.empty();) {
    for (; measured < grafter.tree().size(); ++measured) {
      for (Waiting& target : waiting) {
        const std::uint32_t distance = paths.distance(grafter.tree()[measured].router, target.node);
        if (distance < target.distance) target = {target.node, distance, measured};
      }
    }
    const auto nearest = std::ranges::min_element(waiting, {}, &Waiting::distance);
    grafter.reach(nearest->branch, nearest->node);
    waiting.erase(nearest);
  }
  return grafter.tree();
}

Branches steiner(const ShortestPaths& paths, NodeId source, std::span<const NodeId> targets) {
  Branches best = shortest(paths, source, targets);
  if (const auto channels = least_tree(paths.topology(), source, targets)) {
    if (channels->size() + 1 == best.size()) return best;
    Grafter grafter(paths, source);
    for (const Channel output : *channels) grafter.step(grafter.index(output.router), output.port);
    for (const NodeId target : targets) grafter.reach(grafter.index(target), target);
    return grafter.tree();
  }
  constexpr std::size_t most_comparisons = 200'000'000;
  if (best.size() > targets.size() + 1 && best.size() * targets.size() <= most_comparisons) {
    Branches greedy = nearest_first(paths, source, targets);
    if (greedy.size() < best.size()) return greedy;
  }
  return best;
}

}  // namespace

MulticastTree MulticastPlanner::tree(MulticastKind kind, NodeId source,
                                     std::span<const NodeId> targets) const {
  std::vector<NodeId> sorted(targets.begin(), targets.end());
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  const auto grow = kind == MulticastKind::unicast    ? separate
                    : kind == MulticastKind::shortest ? shortest
                                                      : steiner;
  return finish(paths_.topology(), grow(paths_, source, sorted));
}

MulticastTree MulticastPlanner::broadcast(NodeId source) const {
  std::vector<NodeId> others(paths_.topology().nodes());
  std::iota(others.begin(), others.end(), 0);
  others.erase(others.begin() + source);
  return finish(paths_.topology(), searched(paths_.topology(), source, others));
}

}  // namespace weft::network
