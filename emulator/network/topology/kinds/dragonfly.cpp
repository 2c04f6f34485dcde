#include "network/topology/kinds/dragonfly.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "network/topology/kinds/kinds.hpp"
#include "sim/error.hpp"

namespace weft::network {

Dragonfly::Dragonfly(std::uint32_t count, std::uint32_t p, std::uint32_t a, std::uint32_t h)
    : p_(p), a_(a), groups_((count + p * a - 1) / (p * a)) {
  add_nodes(count, 1);
  add_routers(std::uint64_t{groups_} * a, p + a - 1 + h);
  for (NodeId node = 0; node < count; ++node) join({node, 0}, above(node));
  for (RouterId from = count; from < routers(); ++from) {
    for (RouterId to = from + 1; to < routers() && group(to) == group(from); ++to) {
      join({from, local_port(from, to)}, {to, local_port(to, from)});
    }
  }
  for (std::uint32_t from = 0; from < groups_; ++from) {
    for (std::uint32_t to = 0; to < from; ++to) join(gateway(from, to), gateway(to, from));
  }
}

bool Dragonfly::adjacent(RouterId a, RouterId b) const {
  return group(a) == group(b) ||
         (gateway(group(a), group(b)).router == a && gateway(group(b), group(a)).router == b);
}

std::optional<std::uint32_t> Dragonfly::distance(RouterId from, NodeId to) const {
  if (from == to) return 0;
  const std::uint32_t ends = from < nodes() ? 2 : 1;
  const RouterId first = from < nodes() ? above(from).router : from;
  const RouterId last = above(to).router;
  if (first == last) return ends;
  if (adjacent(first, last)) return ends + 1;
  const auto between = [&](Channel next) { return next.wired() && adjacent(next.router, last); };
  return ends + (std::ranges::any_of(ports(first).subspan(p_.value()), between) ? 2 : 3);
}

// Full groups are all alike, and so are the nodes of one switch.
std::vector<Viewpoint> Dragonfly::viewpoints() const {
  const std::uint32_t p = p_.value();
  const std::uint32_t copies = nodes() == groups_ * a_.value() * p ? groups_ : 1;
  std::vector<Viewpoint> all;
  for (NodeId node = 0; node < nodes() / copies; node += p) {
    all.push_back({node, std::min(p, nodes() - node) * copies});
  }
  return all;
}

// Switches stand round a circle, with a gap between groups, and their nodes outside.
Point Dragonfly::position(RouterId router) const {
  const double p = p_.value();
  const double places = groups_ * (a_.value() + 1.0) * p;
  const RouterId its_switch = router < nodes() ? above(router).router : router;
  const double left = (its_switch - nodes() + group(its_switch)) * p;
  if (router < nodes()) return on_circle((left + above(router).port) / places, 0.8 * places + 20);
  return on_circle((left + (p - 1) / 2) / places, 0.8 * places + 12);
}

namespace {

std::unique_ptr<Topology> make_dragonfly(const Spec& spec) {
  constexpr sim::Range range{1, 1024};
  const auto given_p = spec.option("p", range);
  const auto given_a = spec.option("a", range);
  const auto given_h = spec.option("h", range);
  // What is not given is as in the smallest balanced dragonfly, a = 2p = 2h, that is large enough.
  std::uint64_t room = 0;
  for (std::uint32_t size = 1; 2 * size <= range.most; ++size) {
    const std::uint32_t p = given_p.value_or(size);
    const std::uint32_t a = given_a.value_or(2 * size);
    const std::uint32_t h = given_h.value_or(size);
    room = std::uint64_t{p} * a * (a * h + 1);
    if (room >= spec.nodes()) return std::make_unique<Dragonfly>(spec.nodes(), p, a, h);
  }
  throw sim::InputError(fmt::format("with these options it has at most {} nodes", room));
}

}  // namespace

TopologyKind kinds::dragonfly() { return {"dragonfly", "72", make_dragonfly, {"p", "a", "h"}}; }

}  // namespace weft::network
