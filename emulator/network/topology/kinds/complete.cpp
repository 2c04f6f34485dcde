// The complete graph. A node's ports lead to the other nodes in order.
#include <fmt/format.h>

#include "network/topology/kinds/kinds.hpp"
#include "network/topology/self_routing.hpp"
#include "sim/error.hpp"

namespace weft::network {
namespace {

class Complete final : public SelfRouting {
 public:
  explicit Complete(std::uint32_t count) {
    constexpr std::uint32_t most = 8192;
    if (count > most) {
      throw sim::InputError(
          fmt::format("a complete graph has at most {} nodes; crossbar:{}?", most, count));
    }
    add_nodes(count, count - 1);
    for (NodeId from = 0; from < count; ++from) {
      for (NodeId to = 0; to < count; ++to) {
        if (from != to) connect({from, port(from, to)}, {to, port(to, from)});
      }
    }
  }

  Exits exits(RouterId here, NodeId target) const override { return {port(here, target)}; }

  std::vector<Viewpoint> viewpoints() const override { return {{0, nodes()}}; }
  std::optional<Bisection> bisection() const override {
    return Bisection{std::uint64_t{nodes()} * nodes() / 4};
  }

 private:
  static PortId port(NodeId from, NodeId to) { return to < from ? to : to - 1; }
};

}  // namespace

TopologyKind kinds::complete() {
  return {"complete", "8",
          [](const Spec& spec) { return std::make_unique<Complete>(spec.nodes()); }};
}

}  // namespace weft::network
