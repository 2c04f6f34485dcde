// Full binary trees and quadtrees, in which every vertex is a node. They are numbered level by
// level from the root. Port 0 leads to the parent.
#include <fmt/format.h>

#include <algorithm>

#include "network/topology/divisor.hpp"
#include "network/topology/kinds/kinds.hpp"
#include "network/topology/self_routing.hpp"
#include "sim/error.hpp"

namespace weft::network {
namespace {

class Tree final : public SelfRouting {
 public:
  Tree(std::uint32_t count, std::uint32_t arity) : arity_(arity) {
    std::uint32_t smaller = 0;
    while (smaller * arity + 1 < count) smaller = smaller * arity + 1;
    if (const std::uint32_t larger = smaller * arity + 1; larger != count) {
      throw sim::InputError(fmt::format("all its levels must be full; {}{} nodes?", smaller,
                                        larger <= most_nodes ? fmt::format(" or {}", larger) : ""));
    }
    leaves_ = count - smaller;
    add_nodes(count, arity + 1);
    for (NodeId node = 1; node < count; ++node) join({node, 0}, above(node));
  }

  Exits exits(RouterId here, NodeId target) const override {
    Channel ancestor{target, 0};
    while (ancestor.router > here) ancestor = above(ancestor.router);
    return {ancestor.router == here ? ancestor.port : 0};
  }

  std::string_view default_routing() const override { return "up-down"; }

  /// The first node of each level.
  std::vector<Viewpoint> viewpoints() const override {
    std::vector<Viewpoint> levels;
    for (Viewpoint level{0, 1}; level.node < nodes();) {
      levels.push_back(level);
      level = {level.node + level.alike, level.alike * arity_.value()};
    }
    return levels;
  }
  std::optional<Bisection> bisection() const override {
    return Bisection{nodes() > 1 ? arity_.value() / 2 : 0};
  }
  Point position(RouterId router) const override {
    const double gap = std::max(1.2, leaves_ / 12.0);
    double y = 0;
    std::uint32_t width = 1;
    for (; router >= width; width *= arity_.value()) {
      router -= width;
      y += gap;
    }
    return {(router + 0.5) * leaves_ / width, y};
  }

 private:
  /// The parent of `node`, and its port that leads there.
  Channel above(NodeId node) const {
    return {arity_.quotient(node - 1), arity_.remainder(node - 1) + 1};
  }

  Divisor arity_;
  std::uint32_t leaves_ = 0;
};

}  // namespace

TopologyKind kinds::tree() {
  return {"tree", "15", [](const Spec& spec) { return std::make_unique<Tree>(spec.nodes(), 2); }};
}

TopologyKind kinds::quadtree() {
  return {"quadtree", "21",
          [](const Spec& spec) { return std::make_unique<Tree>(spec.nodes(), 4); }};
}

}  // namespace weft::network
