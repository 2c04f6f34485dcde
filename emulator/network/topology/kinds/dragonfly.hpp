// The dragonfly (Kim, Dally, Scott and Abts, 2008): groups of fully joined switches, with one
// global link between each two groups.
#pragma once

#include "network/topology/divisor.hpp"
#include "network/topology/topology.hpp"

namespace weft::network {

/// A switch's ports lead to its p nodes, to the other a - 1 switches of its group, and to h groups.
class Dragonfly final : public Topology {
 public:
  Dragonfly(std::uint32_t count, std::uint32_t p, std::uint32_t a, std::uint32_t h);

  /// The switch of `node`, and its port that leads there.
  Channel above(NodeId node) const { return {nodes() + p_.quotient(node), p_.remainder(node)}; }
  std::uint32_t group(RouterId a_switch) const { return a_.quotient(a_switch - nodes()); }
  /// The port between two switches of one group.
  PortId local_port(RouterId from, RouterId to) const {
    return p_.value() + a_.remainder(to - nodes()) - (to > from ? 1 : 0);
  }
  /// The switch and port of group `from` that lead to group `to`.
  Channel gateway(std::uint32_t from, std::uint32_t to) const {
    const std::uint32_t link = (to > from ? to : to + groups_) - from - 1;
    return {nodes() + from * a_.value() + a_.remainder(link),
            p_.value() + a_.value() - 1 + a_.quotient(link)};
  }

  std::string_view default_routing() const override { return "hierarchical"; }
  std::optional<std::uint32_t> distance(RouterId from, NodeId to) const override;
  std::vector<Viewpoint> viewpoints() const override;
  Point position(RouterId router) const override;

 private:
  bool adjacent(RouterId a, RouterId b) const;

  Divisor p_, a_;
  std::uint32_t groups_;
};

}  // namespace weft::network
