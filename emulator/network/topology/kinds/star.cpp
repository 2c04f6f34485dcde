// The bus and the crossbar: every node is joined to one shared switch.
#include "network/topology/kinds/kinds.hpp"
#include "network/topology/self_routing.hpp"

namespace weft::network {
namespace {

class Star final : public SelfRouting {
 public:
  Star(std::uint32_t count, bool bus) : bus_(bus) {
    add_nodes(count, 1);
    const RouterId hub = add_routers(1, count);
    for (NodeId node = 0; node < count; ++node) join({node, 0}, {hub, node});
  }

  Exits exits(RouterId here, NodeId target) const override { return {here < nodes() ? 0 : target}; }
  bool is_bus(RouterId router) const override { return bus_ && router == nodes(); }

  std::vector<Viewpoint> viewpoints() const override { return {{0, nodes()}}; }
  std::optional<Bisection> bisection() const override {
    return Bisection{bus_ && nodes() > 1 ? 1 : nodes() / 2};
  }
  Point position(RouterId router) const override {
    if (bus_) return router < nodes() ? Point{1.0 * router, 0} : Point{(nodes() - 1) / 2.0, 1};
    return router < nodes() ? on_circle(1.0 * router / nodes(), nodes()) : Point{};
  }

 private:
  bool bus_;
};

}  // namespace

TopologyKind kinds::bus() {
  return {"bus", "8", [](const Spec& spec) { return std::make_unique<Star>(spec.nodes(), true); }};
}

TopologyKind kinds::crossbar() {
  return {"crossbar", "16",
          [](const Spec& spec) { return std::make_unique<Star>(spec.nodes(), false); }};
}

}  // namespace weft::network
