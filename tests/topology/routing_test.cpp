#include <bit>
#include <map>
#include <set>
#include <utility>

#include "network/routing/algorithms/table.hpp"
#include "network/routing/dependency_check.hpp"
#include "network/routing/multicast.hpp"
#include "network/routing/registry.hpp"
#include "samples.hpp"
#include "sim/error.hpp"
#include "support/catch.hpp"

using namespace weft;
using namespace weft::network;
using namespace weft::network::testing;
using Verdict = DependencyCheck::Verdict;
using Path = std::vector<RouterId>;

namespace {

/// Takes any hop that is on offer, at random.
Path wander(const Topology& topology, const Routing& routing, RouterId from, NodeId target,
            sim::Random& random, std::uint32_t serial = 0) {
  RouteHeader header{from, target, routing.start(from, target, random), serial};
  Path path{from};
  for (std::vector<Hop> hops; path.size() < 200; hops.clear()) {
    routing.route(path.back(), header, hops);
    if (hops.empty()) break;
    const Hop hop = hops[random.below(hops.size())];
    const auto ports = topology.ports(path.back());
    if (hop.port >= ports.size() || !ports[hop.port].wired()) FAIL("an unwired port");
    if (hop.channel_class >= routing.channel_classes()) FAIL("an unknown class");
    if (!std::ranges::is_sorted(hops, {}, &Hop::rank)) FAIL("hops out of order");
    header.state = hop.state;
    path.push_back(ports[hop.port].router);
  }
  return path;
}

std::set<Path> paths_taken(const char* spec, const RoutingConfig& config, NodeId from, NodeId to,
                           std::uint32_t packets = 200) {
  const auto topology = make(spec);
  const auto routing = make_routing(config, *topology);
  sim::Random random(1, "test");
  std::set<Path> paths;
  for (std::uint32_t i = 0; i < packets; ++i)
    paths.insert(wander(*topology, *routing, from, to, random, i));
  return paths;
}

std::vector<std::string> random_permutation(std::uint32_t nodes, sim::Random& random) {
  std::vector<std::string> targets;
  for (NodeId node = 0; node < nodes; ++node) {
    targets.push_back(std::to_string(node));
    std::swap(targets.back(), targets[random.below(targets.size())]);
  }
  return targets;
}

/// Null if the algorithm does not suit the topology.
std::unique_ptr<Routing> try_routing(const std::string& name, const Topology& topology) {
  sim::Random random(1, "permutation");
  RoutingConfig config{name};
  if (name == "phases") config.via = {std::to_string(topology.nodes() / 2), "0"};
  if (name == "scheduled") config.permutation = random_permutation(topology.nodes(), random);
  try {
    return make_routing(config, topology);
  } catch (const sim::SettingError&) {
    return nullptr;
  }
}

DependencyCheck check(const char* spec, const char* name, std::uint32_t classes) {
  const auto topology = make(spec);
  return check_dependencies(*topology, *make_routing({name}, *topology), classes);
}

}  // namespace

TEST_CASE("every routing delivers from each router to each node, and has no cycle if it says so") {
  sim::Random random(1, "test");
  std::map<std::string, int> suited;
  const std::vector<std::string> names = RoutingRegistry().names();
  for (const auto& topology : samples()) {
    const Matrix distance = all_distances(*topology);
    for (const std::string& name : names) {
      const auto routing = try_routing(name, *topology);
      if (!routing) continue;
      ++suited[name];
      CAPTURE(topology->name(), name);
      // A deflected packet may start again from a switch.
      for (RouterId from = 0; from < topology->routers(); ++from) {
        for (NodeId to = 0; to < topology->nodes(); ++to) {
          const Path path = wander(*topology, *routing, from, to, random, to + from);
          const bool direct = path.size() == distance[from][to] + 1;
          if (path.back() != to || (routing->minimal() && from < topology->nodes() && !direct)) {
            FAIL("a wrong path from " << from << " to " << to);
          }
        }
      }
      if (!routing->deadlock_free()) continue;
      // Midpoints have too many choices to try them all.
      const bool endless = name.ends_with("-minimal") && !topology->has_switches();
      const DependencyCheck found = search_dependencies(
          *topology, *routing, routing->channel_classes(), endless ? 100'000 : 100'000'000);
      CAPTURE(found.explanation);
      CHECK((found.safe() || (endless && found.verdict == Verdict::undecided)));
    }
  }
  for (const std::string& name : names) CHECK(suited[name] > 2);
}

TEST_CASE("default routings have no cycle on larger machines either") {
  for (const auto& entry :
       std::vector<std::pair<const char*, std::uint32_t>>{{"mesh:9x8x2", 1},
                                                          {"torus:8x6x5", 2},
                                                          {"ring:64", 2},
                                                          {"hypercube:256", 1},
                                                          {"mesh8:12x9", 1},
                                                          {"torus8:12x9", 2},
                                                          {"hex3:12x9", 2},
                                                          {"hex6:12x9", 1},
                                                          {"pm2i:256", 1},
                                                          {"shuffle-exchange:64", 6},
                                                          {"shuffle-exchange:512", 4},
                                                          {"dragonfly:342", 2},
                                                          {"fat-tree:200", 1},
                                                          {"clos:128", 1},
                                                          {"delta:128", 1},
                                                          {"quadtree:341", 1}}) {
    CAPTURE(entry.first);
    const auto topology = make(entry.first);
    const auto routing = make_routing({}, *topology);
    CHECK(routing->channel_classes() == entry.second);
    CHECK(search_dependencies(*topology, *routing, entry.second, ~0ULL).safe());
  }
  const auto torus = make("torus:8x7");
  CHECK(search_dependencies(*torus, *make_routing({"adaptive"}, *torus), 3, ~0ULL).safe());
}

TEST_CASE("the check finds the cycles that are there") {
  const DependencyCheck square = check("mesh:2x2", "unrestricted", 1);
  CHECK(square.cycle.size() == 4);
  CHECK_THAT(check("ring:4", "one-way", 1).explanation, has_text("0->1, 1->2, 2->3, 3->0"));
  CHECK(check("ring:4", "one-way", 2).safe());
  CHECK(check("torus:8x8", "dimension-order", 1).cycle.size() == 8);
  CHECK(check("ring:20000", "dimension-order", 1).cycle.size() == 20000);
  CHECK(check("torus:3x3", "dimension-order", 1).safe());
  CHECK(check("mesh:8x1", "unrestricted", 1).safe());
  CHECK(check("mesh:4x4", "valiant", 1).verdict == Verdict::cycle);
  CHECK(check("mesh:4x4", "random-minimal", 1).verdict == Verdict::cycle);
  CHECK(check("mesh:4x4", "cyclic-minimal", 1).verdict == Verdict::cycle);
  CHECK(check("mesh:4x4", "adaptive", 1).verdict == Verdict::cycle);
  CHECK(check("torus:6x6", "adaptive", 2).verdict == Verdict::cycle);
  CHECK(check("torus:6x6", "adaptive", 3).safe());

  const auto mesh = make("mesh:2x2");
  for (std::size_t i = 0; i < square.cycle.size(); ++i) {
    const ClassedChannel channel = square.cycle[i];
    CHECK(mesh->ports(channel.router)[channel.port].router == square.cycle[(i + 1) % 4].router);
  }
}

TEST_CASE("escape channels must have no cycle through adaptive ones either") {
  // On a line, the escape leads straight to the target, and the adaptive class leads anywhere.
  struct Roaming : Routing {
    std::uint32_t channel_classes() const override { return 2; }
    std::uint32_t escape_classes() const override { return 1; }
    void route(RouterId here, const RouteHeader& header, std::vector<Hop>& hops) const override {
      if (here == header.target) return;
      if (here > 0) hops.push_back({1, 1, 0, 0});
      if (escapes) hops.push_back({header.target > here ? 0U : 1U, 0, 1, 0});
    }
    bool escapes = true;
  } routing;
  const auto line = make("mesh:4x1");
  CHECK(check_dependencies(*line, routing, 2).verdict == Verdict::cycle);
  routing.escapes = false;
  CHECK_THAT(check_dependencies(*line, routing, 2).explanation, has_text("escape"));
}

TEST_CASE("dimension order is E-cube, and BookSim's on a torus") {
  CHECK(paths_taken("hypercube:16", {}, 6, 13) == std::set<Path>{{6, 7, 5, 13}});
  CHECK(paths_taken("mesh:4x4", {}, 13, 3) == std::set<Path>{{13, 14, 15, 11, 7, 3}});
  CHECK(paths_taken("torus:4x4", {}, 0, 10).size() == 4);

  const auto torus = make("torus:8x8");
  const auto routing = make_routing({}, *torus);
  std::vector<std::uint32_t> classes;
  follow(*torus, *routing, 7 + 8, {7 + 8, 2 + 8 * 6, 0},
         [&](RouterId, const Hop& hop) { classes.push_back(hop.channel_class); });
  CHECK(classes == std::vector<std::uint32_t>{1, 1, 1, 0, 0, 0});
}

TEST_CASE("each family offers the paths that it should") {
  CHECK(paths_taken("mesh:3x3", {"adaptive"}, 0, 8).size() == 6);
  CHECK(paths_taken("mesh:3x3", {"west-first"}, 0, 8).size() == 6);
  CHECK(paths_taken("mesh:3x3", {"west-first"}, 8, 0) == std::set<Path>{{8, 7, 6, 3, 0}});
  CHECK(paths_taken("mesh:3x3", {"north-last"}, 0, 8) == std::set<Path>{{0, 1, 2, 5, 8}});
  CHECK(paths_taken("mesh:3x3", {"negative-first"}, 6, 2) == std::set<Path>{{6, 3, 0, 1, 2}});
  CHECK(paths_taken("mesh:3x3", {"misrouting"}, 0, 1).contains({0, 3, 4, 1}));
  CHECK(paths_taken("mesh:3x3", {"valiant"}, 0, 1).contains({0, 3, 6, 7, 4, 1}));
  CHECK(paths_taken("mesh:3x3", {.via = {"6", "8"}}, 0, 2) ==
        std::set<Path>{{0, 3, 6, 7, 8, 5, 2}});
  CHECK(paths_taken("mesh:3x3", {"random-minimal"}, 0, 8).size() == 3);
  CHECK(paths_taken("mesh:2x2", {"cyclic-minimal"}, 0, 3, 2).size() == 2);
  CHECK(paths_taken("fat-tree:64", {"cyclic-minimal"}, 0, 63, 16).size() == 16);
  CHECK(paths_taken("fat-tree:16", {"source"}, 0, 15).size() == 4);
  CHECK(paths_taken("clos:12:m=3", {}, 0, 11).size() == 5);
}

TEST_CASE("a scheduled permutation passes a Clos network without sharing a channel") {
  const auto clos = make("clos:200:m=10");
  sim::Random random(1, "test");
  for (int trial = 0; trial < 5; ++trial) {
    const RoutingConfig config{.permutation = random_permutation(200, random)};
    const auto routing = make_routing(config, *clos);
    std::set<std::pair<RouterId, RouterId>> used;
    for (NodeId node = 0; node < 200; ++node) {
      const auto target = static_cast<NodeId>(std::stoul(config.permutation[node]));
      const Path path = wander(*clos, *routing, node, target, random);
      for (std::size_t i = 1; i < path.size(); ++i)
        REQUIRE(used.emplace(path[i - 1], path[i]).second);
    }
  }
}

TEST_CASE("rebuilt tables go round failures") {
  CHECK(paths_taken("mesh:3x2", {.avoid = {"1"}}, 0, 2) == std::set<Path>{{0, 3, 4, 5, 2}});
  CHECK(paths_taken("ring:4", {.avoid = {"0.0"}}, 1, 0) == std::set<Path>{{1, 2, 3, 0}});
  CHECK_THROWS_WITH(paths_taken("ring:4", {.avoid = {"0.0", "0.1"}}, 1, 0),
                    has_text("no path is left"));
  CHECK_THROWS_WITH(paths_taken("mesh:2x2", {.avoid = {"0.1"}}, 1, 0),
                    has_text("'0.1' is neither"));

  const auto torus = make("torus:6x6");
  sim::Random random(1, "test");
  for (int trial = 0; trial < 20; ++trial) {
    const auto pick = [&](std::uint64_t bound) {
      return static_cast<std::uint32_t>(random.below(bound));
    };
    const Failures failures{{pick(36)}, {{pick(36), pick(4)}, {pick(36), pick(4)}}};
    const TableRouting table(*torus, failures);
    CHECK(search_dependencies(*torus, table, table.channel_classes(), ~0ULL).safe());
  }
  CHECK_FALSE(TableRouting(*make("mesh:3x1"), {{1}, {}}).reaches(0, 2));
}

TEST_CASE("a routing that does not suit is refused with one that does") {
  const auto refusal = [](const char* spec, const RoutingConfig& config) {
    paths_taken(spec, config, 0, 0);
  };
  CHECK_THROWS_WITH(refusal("tree:7", {"dimension-order"}), has_text("use 'up-down'"));
  CHECK_THROWS_WITH(refusal("mesh:64x64", {"source"}), has_text("252 bits"));
  CHECK_THROWS_WITH(refusal("mesh:512x512", {"table"}), has_text("too large"));
  CHECK_THROWS_WITH(refusal("ring:4", {.name = "valiant", .via = {"1"}}), has_text("'phases'"));
  CHECK_THROWS_WITH(refusal("ring:4", {.via = {"4"}}), has_text("0 to 3"));
  CHECK_THROWS_WITH(refusal("ring:2", {.permutation = {"1", "1"}}), has_text("twice"));
}

namespace {

/// Checks that `tree` follows the channels. Returns the depth of each node that it serves.
std::map<NodeId, std::uint32_t> deliveries(const Topology& topology, const MulticastTree& tree) {
  std::map<NodeId, std::uint32_t> depths;
  for (std::uint32_t i = 0; i < tree.branches.size(); ++i) {
    const MulticastTree::Branch& branch = tree.branches[i];
    if (branch.delivers) REQUIRE(depths.emplace(branch.router, branch.depth).second);
    if (i == 0) continue;
    const MulticastTree::Branch& parent = tree.branches[branch.parent];
    REQUIRE((topology.ports(parent.router)[branch.port].router == branch.router &&
             branch.depth == parent.depth + 1 && i - parent.first_child < parent.children &&
             (branch.delivers || branch.children > 0)));
  }
  return depths;
}

/// The fewest channels, from the smallest set of routers within which `source` reaches `wanted`.
int least_channels(const Topology& topology, NodeId source, std::uint32_t wanted) {
  int least = 32;
  for (std::uint32_t set = 0; set < 1U << topology.routers(); ++set) {
    if ((set & wanted) != wanted || std::popcount(set) > least) continue;
    std::uint32_t reached = 1U << source;
    for (std::uint32_t before = 0; std::exchange(before, reached) != reached;) {
      for (RouterId router = 0; router < topology.routers(); ++router) {
        for (const Channel far : topology.ports(router)) {
          if ((before >> router & 1) != 0 && far.wired()) reached |= set & 1U << far.router;
        }
      }
    }
    if (reached == set) least = std::popcount(set) - 1;
  }
  return least;
}

}  // namespace

TEST_CASE("multicast and broadcast have the textbook's traffic and depth") {
  using Cost = std::pair<std::uint64_t, std::uint32_t>;
  const auto cost = [](const MulticastTree& tree) { return Cost(tree.traffic, tree.depth); };
  const auto mesh = make("mesh:4x3");
  const MulticastPlanner planner(*mesh);
  const std::vector<NodeId> targets{3, 4, 5, 6, 10};
  CHECK(cost(planner.tree(MulticastKind::unicast, 0, targets)) == Cost(13, 4));
  CHECK(cost(planner.tree(MulticastKind::shortest, 0, targets)) == Cost(7, 4));
  CHECK(cost(planner.tree(MulticastKind::steiner, 0, targets)) == Cost(6, 5));
  CHECK(cost(planner.broadcast(5)) == Cost(11, 3));
  CHECK(MulticastPlanner(*make("bus:8")).broadcast(3).traffic == 1);

  const MulticastTree binomial = MulticastPlanner(*make("hypercube:64")).broadcast(0);
  CHECK(cost(binomial) == Cost(63, 6));
  for (const MulticastTree::Branch& branch : binomial.branches) {
    CHECK(branch.children == 6 - std::bit_width(branch.router));
  }
}

TEST_CASE("every multicast tree reaches its targets once") {
  sim::Random random(1, "test");
  auto all = samples();
  for (const char* spec : {"mesh:40x40", "delta:512", "dragonfly:1056"}) all.push_back(make(spec));
  for (const auto& topology : all) {
    CAPTURE(topology->name());
    const MulticastPlanner planner(*topology);
    const ShortestPaths paths(*topology);
    const auto any_node = [&] { return static_cast<NodeId>(random.below(topology->nodes())); };
    const NodeId source = any_node();
    CHECK(deliveries(*topology, planner.broadcast(source)).size() == topology->nodes() - 1);
    for (const std::size_t count : {0U, 4U, 15U}) {
      std::vector<NodeId> targets(count);
      std::ranges::generate(targets, any_node);
      std::map<NodeId, std::uint32_t> distances;
      for (const NodeId target : targets) distances[target] = paths.distance(source, target);
      const MulticastTree unicast = planner.tree(MulticastKind::unicast, source, targets);
      const MulticastTree shortest = planner.tree(MulticastKind::shortest, source, targets);
      const MulticastTree steiner = planner.tree(MulticastKind::steiner, source, targets);
      CHECK(deliveries(*topology, unicast) == distances);
      CHECK(deliveries(*topology, shortest) == distances);
      const auto served = deliveries(*topology, steiner);
      CHECK(served.size() == distances.size());
      for (const NodeId target : targets) CHECK(served.contains(target));
      CHECK(shortest.traffic <= unicast.traffic);
      CHECK(steiner.traffic <= shortest.traffic);
      if (count != 4 || topology->routers() > 16) continue;
      std::uint32_t wanted = 1U << source;
      for (const NodeId target : targets) wanted |= 1U << target;
      CHECK(static_cast<int>(steiner.branches.size()) - 1 ==
            least_channels(*topology, source, wanted));
    }
  }
}
