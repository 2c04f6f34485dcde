// The strategies against brute force, and against the counts that the literature proves.
#include <algorithm>
#include <set>

#include "allocation/experiment.hpp"
#include "allocation/strategies/node_set.hpp"
#include "sim/random.hpp"
#include "support/catch.hpp"

using namespace weft;
using namespace weft::allocation;

namespace {

/// A flag for each node, and nothing clever.
struct Model {
  explicit Model(const Settings& settings) : busy(std::size_t{1} << settings.dimension) {
    for (const std::uint32_t node : settings.failed_nodes) busy[node] = 1;
  }

  bool is_free(Subcube cube) const {
    const char* flags = busy.data();
    return cube.all_nodes([flags](std::uint32_t node) { return flags[node] == 0; });
  }
  void set(Subcube cube, char flag) {
    for (const std::uint32_t node : cube.nodes()) busy.at(node) = flag;
  }
  std::uint64_t count(unsigned wanted) const {
    const auto all = static_cast<std::uint32_t>(busy.size() - 1);
    std::uint64_t found = 0;
    for (std::uint32_t mask = 0; mask <= all; ++mask) {
      if (Subcube{0, mask}.dimension() != wanted) continue;
      Subcube{0, all & ~mask}.for_each_node([&](std::uint32_t base) {
        found += is_free({base, mask});
      });
    }
    return found;
  }

  std::vector<char> busy;
};

Settings random_settings(sim::Random& random, unsigned dimension) {
  std::set<std::uint32_t> failed;
  for (std::uint64_t left = random.below(2) * random.below(dimension + 2); left > 0; --left)
    failed.insert(static_cast<std::uint32_t>(random.below(1U << dimension)));
  return {dimension, std::nullopt, {failed.begin(), failed.end()}};
}

/// Makes random requests and releases. `check` sees the machine before each grant or refusal.
template <class Check>
void exercise(const std::string& strategy, const Settings& settings, sim::Random& random,
              Check check) {
  const auto allocator = make_allocator(strategy, settings);
  Model model(settings);
  std::vector<Subcube> held;
  for (int step = 0; step < 120; ++step) {
    if (random.below(5) < 2 && !held.empty()) {
      std::swap(held[random.below(held.size())], held.back());
      allocator->release(held.back());
      model.set(held.back(), 0);
      held.pop_back();
      continue;
    }
    const auto wanted = static_cast<unsigned>(random.below(settings.dimension + 1));
    const Grant grant = allocator->allocate(wanted);
    INFO(strategy << " of " << settings.dimension << ", step " << step << ", asked for " << wanted);
    check(model, wanted, grant);
    if (!grant) continue;
    REQUIRE(((grant->base & grant->mask) == 0 && (grant->base | grant->mask) < model.busy.size()));
    REQUIRE((grant->dimension() == wanted && model.is_free(*grant)));
    model.set(held.emplace_back(*grant), 1);
  }
}

template <class Check>
void exercise_all_sizes(const std::string& strategy, Check check) {
  sim::Random random(1, strategy);
  for (unsigned round = 0; round < 60; ++round)
    exercise(strategy, random_settings(random, round % 10), random, check);
}

/// The first free run of a list of nodes, as the paper words it.
std::vector<std::uint32_t> first_run(const Model& model, unsigned wanted, bool gray) {
  const auto nodes = static_cast<std::uint32_t>(model.busy.size());
  const std::uint32_t length = 1U << wanted, step = gray && wanted > 0 ? length / 2 : length;
  for (std::uint32_t start = 0; start < nodes; start += step) {
    std::vector<std::uint32_t> run;
    for (std::uint32_t position = start; position < start + length; ++position) {
      const std::uint32_t node = position % nodes ^ (gray ? position % nodes / 2 : 0);
      if (model.busy[node] != 0) break;
      run.push_back(node);
    }
    std::ranges::sort(run);
    if (run.size() == length) return run;
  }
  return {};
}

std::size_t different_runs(const Scanner& scanner, unsigned wanted) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> runs;
  for (std::uint32_t index = 0; index < scanner.orders(wanted); ++index) {
    const Order order = scanner.order(wanted, index);
    for (std::uint32_t start = 0; start < 1U << scanner.dimension(); start += order.spacing(wanted))
      runs.emplace(order.run_at(start, wanted).base, order.run_at(start, wanted).mask);
  }
  return runs.size();
}

}  // namespace

TEST_CASE("complete strategies grant free subcubes, and refuse only when there is none") {
  for (const char* strategy : {"multi-gray", "free-list", "tree-collapse", "best"}) {
    exercise_all_sizes(strategy, [](const Model& model, unsigned wanted, Grant grant) {
      if (!grant) REQUIRE(model.count(wanted) == 0);
    });
  }
}

TEST_CASE("buddy and gray take the first free run of their lists") {
  for (const bool gray : {false, true}) {
    exercise_all_sizes(gray ? "gray" : "buddy",
                       [gray](const Model& model, unsigned wanted, Grant grant) {
                         REQUIRE(first_run(model, wanted, gray) ==
                                 (grant ? grant->nodes() : std::vector<std::uint32_t>()));
                       });
  }
}

TEST_CASE("the bit-parallel count agrees with brute force") {
  exercise_all_sizes("tree-collapse", [](const Model& model, unsigned wanted, Grant grant) {
    if (!grant || model.busy.size() > 256) return;
    NodeSet free(dimension_for(model.busy.size()));
    for (std::uint32_t node = 0; node < model.busy.size(); ++node) {
      if (model.busy[node] != 0) free.erase({node, 0});
    }
    REQUIRE(free.count(wanted) == model.count(wanted));
  });
}

TEST_CASE("each strategy recognises as many subcubes as Chen and Shin prove") {
  for (unsigned n = 1; n <= 8; ++n) {
    for (unsigned k = 0; k <= n; ++k) {
      INFO("n = " << n << ", k = " << k);
      CHECK(make_buddy({n})->recognised(k) == 1U << (n - k));
      CHECK(make_gray({n})->recognised(k) == 1U << (n - k + (k > 0 && k < n ? 1 : 0)));
      CHECK(make_multi_gray({n, 1})->recognised(k).value_or(1U << (n - k)) ==
            make_gray({n})->recognised(k));
      CHECK(different_runs(*make_multi_gray({n}), k) == choose(n, k) << (n - k));
      CHECK(different_runs(*make_tree_collapse({n}), k) == choose(n, k) << (n - k));
    }
  }
}

TEST_CASE("the numbers of Gray codes are those in table 1 of De Rose and Navaux") {
  unsigned dimension = 4;
  for (const std::uint32_t codes : {6U, 10U, 20U, 35U, 70U, 126U, 252U, 462U, 924U, 1716U, 3432U})
    CHECK(make_multi_gray({dimension++})->orders(1) == codes);
}

TEST_CASE("best leaves the largest block whole") {
  const auto best = make_best({10});
  const Subcube half = *best->allocate(9);
  const Subcube quarter = *best->allocate(8);
  best->release(half);
  CHECK(best->allocate(3)->base >> 9 == quarter.base >> 9);
  CHECK(best->allocate(9) == half);
}

TEST_CASE(
    "best and tree-collapse agree on refusals at dimension 16, and best serves dimension 20") {
  sim::Random random(1, "large");
  const auto best = make_best({16});
  const auto mirror = make_tree_collapse({16});
  std::vector<Subcube> held;
  for (int step = 0; step < 300; ++step) {
    const auto wanted = static_cast<unsigned>(random.below(2) == 0 ? random.below(16) : 13);
    if (const Grant grant = best->allocate(wanted)) {
      mirror->take(held.emplace_back(*grant));
      continue;
    }
    REQUIRE(!mirror->allocate(wanted));
    std::swap(held[random.below(held.size())], held.back());
    best->release(held.back());
    mirror->release(held.back());
    held.pop_back();
  }
  const auto large = make_allocator("best", {20, std::nullopt, {0, (1U << 20) - 2}});
  CHECK(!large->allocate(20));
  CHECK(large->allocate(19) == Subcube{1, (1U << 20) - 2});
}

TEST_CASE("a subcube numbers its nodes in rising order") {
  for (std::uint32_t mask = 0; mask < 64; ++mask) {
    const Subcube cube{0b1101001 & ~mask, mask};
    std::uint32_t index = 0;
    for (const std::uint32_t node : cube.nodes())
      REQUIRE((cube.index_of(node) == index && cube.node(index++) == node));
  }
}

TEST_CASE("with compaction, a request is refused only for want of nodes, and moves are counted") {
  for (const std::string& strategy : strategy_names()) {
    sim::Random random(2, strategy);
    SharedCube cube({strategy, {7}, true});
    std::uint64_t moves = 0;
    for (JobId job = 0; job < 600; ++job) {
      const auto wanted = static_cast<unsigned>(random.below(7));
      const auto before = cube.places();
      const bool fits = cube.allocator().free_nodes() >= 1U << wanted;
      REQUIRE(cube.place(job, wanted).has_value() == fits);
      Model model({7});
      for (const auto& entry : cube.places()) {
        REQUIRE(model.is_free(entry.second));
        model.set(entry.second, 1);
        if (entry.first == job) continue;
        REQUIRE(entry.second.size() == before.at(entry.first).size());
        moves += entry.second != before.at(entry.first) ? 1U : 0U;
      }
      if (!fits)
        cube.release(
            std::next(before.begin(), static_cast<long>(random.below(before.size())))->first);
    }
    CHECK(moves > 0);
    CHECK(cube.migrations() == moves);
  }
}

TEST_CASE("a queue is served in order of arrival") {
  // The small job would fit at once, but waits behind the one that needs the whole machine.
  const Load load{{{5, 10, 1}, {6, 10, 2}, {7, 4, 0}}};
  const Outcome outcome = run_load(load, {"buddy", {2}}, 1);
  CHECK(outcome.refusals == 2);
  CHECK(outcome.queue->mean_wait == (0 + 9 + 18) / 3.0);
  CHECK(outcome.queue->total_time == 24);
  CHECK(outcome.utilisation == (20 + 40 + 4) / (4 * 24.0));
  // As a batch, the largest goes first, and the others then run together.
  CHECK(run_load(load, {"buddy", {2}}, 3).queue->total_time == 2 + 10 + 10);
  CHECK(run_load(load, {"best", {2, std::nullopt, {3}}}, 1).rejected == 1);
}

TEST_CASE("the generator keeps to its means, its clients and its duration") {
  Generator generator;
  generator.requests = 20'000;
  generator.mean_size = 100;
  double nodes = 0, holding = 0;
  for (const Request& request : generator.generate(12).requests) {
    nodes += 1U << request.dimension;
    holding += request.holding;
  }
  CHECK(std::abs(nodes / generator.requests - 100) < 5);
  CHECK(std::abs(holding / generator.requests - 100) < 3);

  // Four clients that never wait each make a request every 110 s.
  generator.clients = 4;
  generator.mean_size = 1;
  generator.duration = 110'000;
  const Outcome outcome = run_load(generator.generate(2), {"best", {2}}, 1);
  CHECK(outcome.refusals == 0);
  CHECK((outcome.requests > 3800 && outcome.requests < 4200));
  CHECK(std::abs(outcome.utilisation.value() - 100.0 / 110) < 0.02);
}
