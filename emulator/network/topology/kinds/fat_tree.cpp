// The fat tree (Leiserson, 1985), built of equal switches as in the CM-5. A switch's first `arity`
// ports lead down and the rest up. The nodes are the leaves, filled from the left.
#include <fmt/format.h>

#include <algorithm>

#include "network/topology/divisor.hpp"
#include "network/topology/kinds/kinds.hpp"
#include "network/topology/self_routing.hpp"
#include "sim/error.hpp"

namespace weft::network {
namespace {

class FatTree final : public SelfRouting {
 public:
  FatTree(std::uint32_t count, std::uint32_t arity, std::uint32_t thinning,
          std::uint32_t thin_levels)
      : arity_(arity) {
    add_nodes(count, 1);
    levels_.push_back({0, Divisor(1), Divisor(1), Divisor(1)});
    do {
      const Level below = levels_.back();
      const std::uint32_t span = below.span.value() * arity;
      const std::uint32_t width = below.width.value() * below.parents.value();
      const std::uint32_t parents = levels_.size() <= thin_levels ? arity / thinning : arity;
      const std::uint64_t subtrees = (count + span - 1) / span;
      const RouterId first = add_routers(subtrees * width, subtrees > 1 ? arity + parents : arity);
      levels_.push_back({first, Divisor(span), Divisor(width), Divisor(parents)});
      wire(below, levels_.back());
    } while (levels_.back().span.value() < count);
  }

  Exits exits(RouterId here, NodeId target) const override {
    if (here < nodes()) return {};
    const std::size_t height = height_of(here);
    const Level& level = levels_[height];
    if (level.width.quotient(here - level.first) == level.span.quotient(target)) {
      return {arity_.remainder(levels_[height - 1].span.quotient(target))};
    }
    return {arity_.value(), level.parents.value(),
            level.parents.remainder(level.width.quotient(target))};
  }

  std::string_view default_routing() const override { return "up-down"; }

  std::optional<DistanceFigures> distance_figures() const override {
    if (nodes() == 1) return DistanceFigures{};
    // A pair climbs out of, and back into, each level whose subtrees part it.
    const double n = nodes();
    DistanceFigures figures;
    for (std::size_t height = 0; height + 1 < levels_.size(); ++height) {
      const Divisor& span = levels_[height].span;
      const double rest = span.remainder(nodes());
      figures.diameter += 2;
      figures.mean += 2 * (n * n - (n - rest) * span.value() - rest * rest) / (n * (n - 1));
    }
    return figures;
  }

  /// Cuts the left half off, by the links above the fewest whole subtrees.
  std::optional<Bisection> bisection() const override {
    std::uint32_t rest = nodes() / 2;
    std::uint64_t channels = 0;
    for (const Level& level : levels_) {
      channels +=
          std::uint64_t{arity_.take_digit(rest)} * level.width.value() * level.parents.value();
    }
    const bool full = levels_.back().width.value() * arity_.value() == levels_.back().span.value();
    return Bisection{channels, full};
  }

  Point position(RouterId router) const override {
    const std::size_t height = height_of(router);
    const Level& level = levels_[height];
    const std::uint32_t left = level.width.quotient(router - level.first) * level.span.value();
    const double room = std::max(std::min(level.span.value(), nodes() - left), level.width.value());
    return {left + room * (level.width.remainder(router - level.first) + 0.5) / level.width.value(),
            -std::max(1.5, nodes() / 12.0) * static_cast<double>(height)};
  }

 private:
  /// The nodes are level 0.
  struct Level {
    RouterId first;
    Divisor span;     ///< Leaves under one subtree.
    Divisor width;    ///< Routers at the top of one subtree.
    Divisor parents;  ///< Of one router.
  };

  std::size_t height_of(RouterId router) const {
    std::size_t height = levels_.size() - 1;
    while (router < levels_[height].first) --height;
    return height;
  }

  void wire(const Level& below, const Level& above) {
    const PortId first_up = below.first == 0 ? 0 : arity_.value();
    for (RouterId child = below.first; child < above.first; ++child) {
      std::uint32_t subtree = child - below.first;
      const std::uint32_t index = below.width.take_digit(subtree);
      const PortId down = arity_.take_digit(subtree);
      for (std::uint32_t up = 0; up < below.parents.value(); ++up) {
        const std::uint32_t parent =
            subtree * above.width.value() + up * below.width.value() + index;
        join({child, first_up + up}, {above.first + parent, down});
      }
    }
  }

  Divisor arity_;
  std::vector<Level> levels_;
};

std::unique_ptr<Topology> make_fat_tree(const Spec& spec) {
  const std::uint32_t arity = spec.option("arity", {2, 256}).value_or(4);
  const std::uint32_t thinning = spec.option("thinning", {1, arity}).value_or(1);
  if (arity % thinning != 0) {
    throw sim::InputError(fmt::format("thinning must divide the arity, {}; thinning={}?", arity,
                                      nearest_divisor(arity, thinning)));
  }
  constexpr std::uint32_t all = 22;
  return std::make_unique<FatTree>(spec.nodes(), arity, thinning,
                                   spec.option("levels", {0, all}).value_or(all));
}

}  // namespace

TopologyKind kinds::fat_tree() {
  return {"fat-tree", "64", make_fat_tree, {"arity", "thinning", "levels"}};
}

}  // namespace weft::network
