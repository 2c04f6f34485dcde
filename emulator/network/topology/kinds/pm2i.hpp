// The plus-minus 2^i network (Siegel, 1979).
#pragma once

#include "network/topology/topology.hpp"

namespace weft::network {

/// Port 2i adds 2^i to a node's number, and port 2i + 1 subtracts it. For the highest i these are
/// the same, so it has one port.
class Pm2i final : public Topology {
 public:
  explicit Pm2i(std::uint32_t count);

  std::string_view default_routing() const override { return "signed-digit"; }
  std::optional<std::uint32_t> distance(RouterId from, NodeId to) const override;
  std::vector<Viewpoint> viewpoints() const override { return {{0, nodes()}}; }
  std::optional<Bisection> bisection() const override;
};

}  // namespace weft::network
