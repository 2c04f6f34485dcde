// The delta network (Patel, 1981), wired as an omega: a perfect shuffle before each stage. Its
// channels are one-way, from the nodes through all stages and back to the nodes.
#include <algorithm>

#include "network/topology/divisor.hpp"
#include "network/topology/kinds/kinds.hpp"
#include "network/topology/self_routing.hpp"

namespace weft::network {
namespace {

class Delta final : public SelfRouting {
 public:
  Delta(std::uint32_t count, std::uint32_t radix)
      : radix_(radix), stage_size_(std::max(count / radix, 1U)) {
    for (std::uint32_t weight = count / radix; weight > 0; weight /= radix) {
      digit_weights_.emplace_back(weight);
    }
    const auto stages = static_cast<std::uint32_t>(digit_weights_.size());
    add_nodes(count, 1);
    add_routers(std::uint64_t{stages} * stage_size_.value(), radix);
    if (stages == 0) return;
    for (std::uint32_t line = 0; line < count; ++line) {
      const std::uint32_t shuffled =
          stage_size_.remainder(line) * radix + stage_size_.quotient(line);
      Channel from{line, 0};
      for (std::uint32_t stage = 0; stage < stages; ++stage) {
        connect(from, end_of(stage, shuffled));
        from = end_of(stage, line);
      }
      connect(from, {line, 0});
    }
  }

  Exits exits(RouterId here, NodeId target) const override {
    if (here < nodes()) return {};
    const Divisor& weight = digit_weights_[stage_size_.quotient(here - nodes())];
    return {radix_.remainder(weight.quotient(target))};
  }

  std::vector<Viewpoint> viewpoints() const override { return {{0, nodes()}}; }
  std::optional<Bisection> bisection() const override { return Bisection{nodes() / 2, false}; }
  Point position(RouterId router) const override {
    if (router < nodes()) return {0, 1.0 * router};
    const double radix = radix_.value();
    const double gap = std::max(2.0, nodes() / 8.0);
    return {gap * (1 + stage_size_.quotient(router - nodes())),
            radix * stage_size_.remainder(router - nodes()) + (radix - 1) / 2};
  }

 private:
  /// The switch and the port that carry `line` in `stage`.
  Channel end_of(std::uint32_t stage, std::uint32_t line) const {
    return {nodes() + stage * stage_size_.value() + radix_.quotient(line), radix_.remainder(line)};
  }

  Divisor radix_, stage_size_;
  std::vector<Divisor> digit_weights_;  ///< Of the target's digit that each stage reads.
};

std::unique_ptr<Topology> make_delta(const Spec& spec) {
  const std::uint32_t radix = spec.option("radix", {2, 1024}).value_or(2);
  return std::make_unique<Delta>(spec.nodes_power_of(radix), radix);
}

}  // namespace

TopologyKind kinds::delta() { return {"delta", "8", make_delta, {"radix"}}; }

}  // namespace weft::network
