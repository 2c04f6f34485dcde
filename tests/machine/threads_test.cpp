// Stretches that run on other threads change nothing.
#include <fmt/format.h>

#include "machine/fixtures.hpp"
#include "sim/cluster.hpp"
#include "sim/threads.hpp"
#include "support/catch.hpp"
#include "support/shell.hpp"

using namespace weft::test;

TEST_CASE("workers change neither the output nor the report of a program with long stretches") {
  const Shell shell;
  for (const std::string& interface : interfaces) {
    for (const auto& ending : {std::pair{"1s", "ok"}, {"25ms", "time-limit"}}) {
      const char *limit = ending.first, *status = ending.second;
      const auto run = [&](const std::string& how) {
        const Outcome outcome =
            shell.run(fmt::format("weft run -q --report r.json --time-limit {} {}{}{}", limit, how,
                                  on(interface), program("stretches 12")));
        return outcome.out + outcome.err + Leaves(shell.read("r.json")).without_host();
      };
      const std::string expected = run("--threads 1");
      CHECK_THAT(expected, has_text(fmt::format("/status = {}", status)));
      for (const char* how : {"--threads 2", "--threads 4 --engine interpreter",
                              "--threads 3 --partitions 2", "--partitions 2"}) {
        CAPTURE(interface, limit, how);
        CHECK(run(how) == expected);
      }
    }
  }
}

TEST_CASE("nor do they change jobs that are cut short while they compute") {
  const Shell shell;
  shell.write("jobs.yaml",
              "jobs:\n"
              "  - {program: stretches, args: [99], nodes: 8, time_limit: 30 ms}\n"
              "  - {program: stretches, args: [4], nodes: 4}\n"
              "  - {program: stretches, args: [3], nodes: 8}\n");
  const auto run = [&](int threads) {
    shell.run(fmt::format("cp{} .; weft jobs --report r.json --threads {} jobs.yaml",
                          program("stretches"), threads));
    const Leaves report(shell.read("r.json"));
    CHECK(report.number("/host/threads") == threads);
    return report.without_host();
  };
  const std::string expected = run(1);
  CHECK_THAT(expected, has_text("status = time-limit") && has_text("status = ok"));
  CHECK(run(3) == expected);
}

TEST_CASE("threads are workers, unless the machine is large or they would have nothing to do") {
  using namespace weft::sim;
  const auto plan = [](ThreadRequest asked, std::uint32_t nodes, bool has_tasks) {
    const ThreadPlan result = plan_threads(asked, nodes, has_tasks, Cluster());
    return fmt::format("{} of {}", result.partitions, result.threads);
  };
  CHECK(plan({4}, 64, true) == "1 of 4");
  CHECK(plan({4}, 64, false) == "4 of 4");
  CHECK(plan({4}, 65'536, true) == "4 of 4");
  CHECK(plan({4, 2}, 64, true) == "2 of 4");
  CHECK(plan({1, 3}, 64, true) == "3 of 3");
  CHECK(plan({8, 8}, 2, true) == "2 of 2");
  CHECK(plan({}, 1, true) == "1 of 1");
  CHECK(plan({}, 64, false) == "1 of 1");
}
