// The three-stage network of Clos (1953). Its channels are one-way. With m nodes on each outer
// switch and 2m - 1 middle switches, a circuit between two idle nodes always finds a free path.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "network/topology/divisor.hpp"
#include "network/topology/kinds/kinds.hpp"
#include "network/topology/self_routing.hpp"
#include "sim/error.hpp"

namespace weft::network {
namespace {

class Clos final : public SelfRouting {
 public:
  Clos(std::uint32_t count, std::uint32_t m, std::uint32_t middles) : m_(m), middles_(middles) {
    const std::uint32_t outer = count / m;
    add_nodes(count, 1);
    add_routers(outer, std::max(m, middles));
    first_middle_ = add_routers(middles, outer);
    first_egress_ = add_routers(outer, std::max(m, middles));
    for (NodeId node = 0; node < count; ++node) {
      connect({node, 0}, {count + node / m, node % m});
      connect({first_egress_ + node / m, node % m}, {node, 0});
    }
    for (std::uint32_t i = 0; i < outer; ++i) {
      for (std::uint32_t middle = 0; middle < middles; ++middle) {
        connect({count + i, middle}, {first_middle_ + middle, i});
        connect({first_middle_ + middle, i}, {first_egress_ + i, middle});
      }
    }
  }

  Exits exits(RouterId here, NodeId target) const override {
    if (here < nodes()) return {};
    if (here < first_middle_) return {0, middles_.value(), middles_.remainder(target)};
    return {here < first_egress_ ? m_.quotient(target) : m_.remainder(target)};
  }

  /// It is non-blocking only if every middle switch is on offer.
  std::string_view default_routing() const override { return "adaptive"; }

  std::vector<Viewpoint> viewpoints() const override { return {{0, nodes()}}; }
  std::optional<Bisection> bisection() const override {
    const std::uint32_t half = nodes() / 2;
    const std::uint32_t paths = std::min(m_.value(), middles_.value());
    return Bisection{m_.quotient(half) * paths + std::min(m_.remainder(half), paths),
                     paths == m_.value()};
  }
  Point position(RouterId router) const override {
    if (router < nodes()) return {0, router + 0.5};
    const double gap = std::max(2.5, nodes() / 5.0);
    if (router < first_middle_) return {gap, (router - nodes() + 0.5) * m_.value()};
    if (router >= first_egress_) return {3 * gap, (router - first_egress_ + 0.5) * m_.value()};
    return {2 * gap, (router - first_middle_ + 0.5) * nodes() / middles_.value()};
  }

 private:
  Divisor m_, middles_;
  RouterId first_middle_ = 0, first_egress_ = 0;
};

std::unique_ptr<Topology> make_clos(const Spec& spec) {
  const std::uint32_t nodes = spec.nodes();
  const std::uint32_t m =
      spec.option("m", {1, nodes}).value_or(nearest_divisor(nodes, std::sqrt(nodes / 2.0)));
  if (nodes % m != 0) {
    throw sim::InputError(fmt::format("m must divide the node count; m={}, or {} nodes?",
                                      nearest_divisor(nodes, m), (nodes + m / 2) / m * m));
  }
  return std::make_unique<Clos>(nodes, m,
                                spec.option("middle", {1, 2 * most_nodes}).value_or(2 * m - 1));
}

void refit(Spec& spec) {
  if (const auto m = spec.option("m", {1, most_nodes})) {
    spec.options["m"] = std::to_string(nearest_divisor(spec.nodes(), *m));
  }
}

}  // namespace

TopologyKind kinds::clos() { return {"clos", "12", make_clos, {"m", "middle"}, refit}; }

}  // namespace weft::network
