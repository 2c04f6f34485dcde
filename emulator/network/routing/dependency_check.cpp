#include "network/routing/dependency_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace weft::network {
namespace {

using Verdict = DependencyCheck::Verdict;
/// A port's index times the number of classes, plus a class.
using Vertex = std::uint64_t;

class Graph {
 public:
  void add(Vertex from, Vertex to) { edges_.emplace_back(from, to); }

  /// A cycle, as short as any through its first vertex, or nothing.
  std::vector<Vertex> find_cycle(Vertex vertices) {
    std::ranges::sort(edges_);
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
    std::vector<bool> entered(vertices), on_path(vertices);
    std::vector<std::pair<Vertex, std::size_t>> path;  // Each with the next edge to try.
    const auto enter = [&](Vertex vertex) {
      entered[vertex] = on_path[vertex] = true;
      path.emplace_back(vertex, first_edge(vertex));
    };
    for (const Edge& root : edges_) {
      if (!entered[root.first]) enter(root.first);
      while (!path.empty()) {
        const auto [here, edge] = path.back();
        ++path.back().second;
        if (!leaves(here, edge)) {
          on_path[here] = false;
          path.pop_back();
        } else if (const Vertex next = edges_[edge].second; on_path[next]) {
          return shortest_cycle(next);
        } else if (!entered[next]) {
          enter(next);
        }
      }
    }
    return {};
  }

 private:
  using Edge = std::pair<Vertex, Vertex>;

  std::size_t first_edge(Vertex from) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(edges_, Edge{from, 0}) -
                                    edges_.begin());
  }
  bool leaves(Vertex from, std::size_t edge) const {
    return edge < edges_.size() && edges_[edge].first == from;
  }

  std::vector<Vertex> shortest_cycle(Vertex start) const {
    std::unordered_map<Vertex, Vertex> before;
    std::vector<Vertex> queue{start};
    for (std::size_t next = 0; !before.contains(start); ++next) {
      const Vertex here = queue[next];
      for (std::size_t edge = first_edge(here); leaves(here, edge); ++edge) {
        if (before.try_emplace(edges_[edge].second, here).second)
          queue.push_back(edges_[edge].second);
      }
    }
    std::vector<Vertex> cycle{before[start]};
    while (cycle.back() != start) cycle.push_back(before[cycle.back()]);
    std::ranges::reverse(cycle);
    return cycle;
  }

  std::vector<Edge> edges_;
};

/// Follows all packets to one target at a time, and adds their dependencies to a graph.
class Explorer {
 public:
  Explorer(const Topology& topology, const Routing& routing, std::uint32_t classes)
      : topology_(topology),
        routing_(routing),
        classes_(classes),
        // Escape channels are none if other packets share them.
        escape_classes_(classes == routing.channel_classes() ? routing.escape_classes() : classes) {
  }

  std::uint64_t steps() const { return steps_; }
  /// Whether some packet was offered adaptive channels alone, against Duato's condition.
  bool lacks_escape() const { return lacks_escape_; }

  /// Explores the packets that start with `choice`. Returns whether any source has more choices.
  bool explore(NodeId target, std::uint64_t choice, Graph& graph) {
    places_.clear();
    moves_.clear();
    latest_.assign(topology_.routers(), none);
    bool more = false;
    for (NodeId source = 0; source < topology_.nodes(); ++source) {
      const std::uint64_t choices = routing_.choices(source, target);
      if (choice < choices) place(source, routing_.first_state(source, target, choice), source);
      more = more || choice + 1 < choices;
    }
    for (std::size_t i = 0; i < places_.size(); ++i) expand(i, target, choice);
    steps_ += topology_.routers() + moves_.size();
    for (std::size_t i = 0; i < moves_.size(); ++i) {
      if (moves_[i].escape) add_dependencies(i, graph);
    }
    return more;
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  /// Where a packet can be, and in which state.
  struct Place {
    RouterId router;
    NodeId source;  ///< One from which a packet gets here.
    std::uint64_t state;
    std::size_t earlier;  ///< Another place in the same router.
    std::size_t first_move = 0, end_move = 0;
    std::size_t seen_from = none;  ///< The move whose dependencies were last sought here.
  };
  struct Move {
    Vertex channel;
    std::size_t place;
    bool escape;
  };

  std::size_t place(RouterId router, std::uint64_t state, NodeId source) {
    for (std::size_t i = latest_[router]; i != none; i = places_[i].earlier, ++steps_) {
      if (places_[i].state == state) return i;
    }
    places_.push_back({router, source, state, latest_[router]});
    return latest_[router] = places_.size() - 1;
  }

  void expand(std::size_t index, NodeId target, std::uint64_t choice) {
    const Place here = places_[index];
    hops_.clear();
    routing_.route(here.router,
                   {here.source, target, here.state, static_cast<std::uint32_t>(choice)}, hops_);
    const auto escapes = [&](const Hop& hop) {
      return hop.channel_class % classes_ < escape_classes_;
    };
    if (!hops_.empty() && std::ranges::none_of(hops_, escapes)) lacks_escape_ = true;
    places_[index].first_move = moves_.size();
    for (const Hop& hop : hops_) {
      const Vertex port = topology_.port_index(here.router, hop.port);
      const RouterId next = topology_.ports(here.router)[hop.port].router;
      moves_.push_back({port * classes_ + hop.channel_class % classes_,
                        place(next, hop.state, here.source), escapes(hop)});
    }
    places_[index].end_move = moves_.size();
  }

  /// A packet on an escape channel can wait for any other that it reaches over adaptive ones.
  void add_dependencies(std::size_t held, Graph& graph) {
    pending_.assign(1, moves_[held].place);
    while (!pending_.empty()) {
      Place& here = places_[pending_.back()];
      pending_.pop_back();
      if (std::exchange(here.seen_from, held) == held) continue;
      for (std::size_t i = here.first_move; i < here.end_move; ++i, ++steps_) {
        if (moves_[i].escape) {
          graph.add(moves_[held].channel, moves_[i].channel);
        } else {
          pending_.push_back(moves_[i].place);
        }
      }
    }
  }

  const Topology& topology_;
  const Routing& routing_;
  std::uint32_t classes_, escape_classes_;
  std::uint64_t steps_ = 0;
  bool lacks_escape_ = false;
  std::vector<Place> places_;
  std::vector<Move> moves_;
  std::vector<std::size_t> latest_;  ///< The last place found in each router.
  std::vector<std::size_t> pending_;
  std::vector<Hop> hops_;
};

ClassedChannel channel_of(const Topology& topology, Vertex vertex, std::uint32_t classes) {
  const auto index = static_cast<std::uint32_t>(vertex / classes);
  RouterId low = 0;
  for (RouterId high = topology.routers(); low + 1 < high;) {
    const RouterId middle = std::midpoint(low, high);
    (topology.port_index(middle) <= index ? low : high) = middle;
  }
  return {low, index - topology.port_index(low), static_cast<std::uint32_t>(vertex % classes)};
}

DependencyCheck found(const Topology& topology, const std::vector<Vertex>& cycle,
                      std::uint32_t classes) {
  constexpr std::size_t most_shown = 16;
  DependencyCheck check{Verdict::cycle, {}, {}};
  std::vector<std::string> names;
  for (const Vertex vertex : cycle) {
    const ClassedChannel channel = channel_of(topology, vertex, classes);
    check.cycle.push_back(channel);
    if (names.size() == most_shown) continue;
    names.push_back(
        fmt::format("{}->{}{}", channel.router, topology.ports(channel.router)[channel.port].router,
                    classes > 1 ? fmt::format(" (class {})", channel.channel_class) : ""));
  }
  check.explanation = fmt::format(
      "a packet on each channel of this cycle can wait for the next: {}{}", fmt::join(names, ", "),
      cycle.size() > most_shown ? fmt::format(" and {} more", cycle.size() - most_shown) : "");
  return check;
}

/// A step that visits all of `count` targets, and spreads the first few over the whole machine.
std::uint32_t scattering_step(std::uint32_t count) {
  auto step = static_cast<std::uint32_t>(count * 0.618);
  while (std::gcd(step, count) != 1) ++step;
  return step;
}

}  // namespace

DependencyCheck search_dependencies(const Topology& topology, const Routing& routing,
                                    std::uint32_t classes, std::uint64_t most_steps) {
  classes = std::clamp(classes, 1U, routing.channel_classes());
  const Vertex vertices = Vertex{topology.port_index(topology.routers())} * classes;
  const std::uint32_t nodes = topology.nodes();
  const std::uint32_t step = scattering_step(nodes);
  Explorer explorer(topology, routing, classes);
  Graph graph;
  // Most cycles show after a few targets, so look for one each time the work has doubled.
  std::uint64_t next_look = 10'000;
  bool more = false;
  for (std::uint64_t turn = 0;; ++turn) {
    if (turn % nodes == 0) more = false;
    more = explorer.explore(static_cast<NodeId>(turn * step % nodes), turn / nodes, graph) || more;
    if (explorer.lacks_escape()) {
      return {Verdict::undecided, {}, "it does not offer every packet an escape channel"};
    }
    const bool complete = (turn + 1) % nodes == 0 && !more;
    if (!complete && explorer.steps() < std::min(next_look, most_steps)) continue;
    if (const std::vector<Vertex> cycle = graph.find_cycle(vertices); !cycle.empty()) {
      return found(topology, cycle, classes);
    }
    if (complete) return {};
    if (explorer.steps() >= most_steps) {
      return {Verdict::undecided, {}, "it has too many paths to show that none form a cycle"};
    }
    next_look = 2 * explorer.steps();
  }
}

DependencyCheck check_dependencies(const Topology& topology, const Routing& routing,
                                   std::uint32_t classes) {
  constexpr std::uint32_t most_routers_doubted = 64;
  constexpr std::uint64_t brief_search = 10'000;
  constexpr std::uint64_t long_search = 30'000'000;
  if (!routing.deadlock_free() || classes < routing.channel_classes()) {
    return search_dependencies(topology, routing, classes, long_search);
  }
  if (topology.routers() > most_routers_doubted) return {};
  const DependencyCheck check = search_dependencies(topology, routing, classes, brief_search);
  return check.verdict == Verdict::cycle ? check : DependencyCheck{};
}

}  // namespace weft::network
