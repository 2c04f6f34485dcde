// The timer's bound, and when a transport gives up (RFC 9260, sections 6.3 and 8).
#include <fmt/format.h>

#include <cmath>

#include "machine/fixtures.hpp"
#include "support/catch.hpp"
#include "support/shell.hpp"

using namespace weft::test;

TEST_CASE("the timer doubles up to its bound, and the time-out after the last retry gives up") {
  const Shell shell;
  const std::string machine =
      "-n 2 --set transport=tcp --set network.loss=1 --set association.least_timeout=1s";
  for (const std::string& interface : interfaces) {
    const Leaves report = shell.report(machine + on(interface) + example("stream 1"));
    CHECK(report.whole("/exit_status") == 141);
    CHECK(report.whole("/transport/timeouts") == 11);
    CHECK(std::round(report.number("/time_ps") / 1e12) == 2 + 4 + 8 + 16 + 32 + 6 * 60);
  }
  const Leaves brief =
      shell.report(machine + " --set association.most_timeout=5s --set association.retries=3" +
                   example("stream 1"));
  CHECK(std::round(brief.number("/time_ps") / 1e12) == 2 + 4 + 5 + 5);
}

TEST_CASE("under heavy loss a run ends, or the transport says that it gave up") {
  const Shell shell;
  int given_up = 0;
  for (int seed = 1; seed <= 24; ++seed) {
    const Leaves report = shell.report(
        fmt::format("-m cluster -n 2 --set network.loss=60% --seed {} --set transport={}{}", seed,
                    seed % 2 == 0 ? "tcp" : "cmt", example("ring 3")));
    CAPTURE(seed, report.text("/message"));
    if (report.text("/status") == "ok") continue;
    ++given_up;
    CHECK(report.whole("/exit_status") == 141);
    CHECK_THAT(report.text("/message"),
               has_text("gave up") && has_text("spoils 60%") && !has_text("deadlock"));
  }
  CHECK((given_up > 0 && given_up < 24));
}

TEST_CASE("a node that sleeps answers its peers, and wakes on time") {
  const Shell shell;
  for (const std::string& interface : interfaces) {
    for (const char* options : {"--set transport=tcp", "--set messaging.memory=256KiB -m cluster",
                                "--set transport=cmc --set rails.count=2 --set network.loss=5%"}) {
      CHECK(shell.output(
                fmt::format("weft run -n 2 {}{} \"$BUILD\"/tests/transport/sleeper 20000 1000",
                            options, on(interface))) == "slept 20000.00\n");
    }
  }
}

TEST_CASE("a sleep that outlasts the run is no deadlock") {
  for (const char* options : {"", "--set transport=sctp"}) {
    const Leaves report = Shell().report(fmt::format(
        "-n 2 --time-limit 1h {} \"$BUILD\"/tests/transport/sleeper 2000000000 8", options));
    CHECK(report.text("/status") == "time-limit");
  }
  const Shell shell;
  shell.write("jobs.yaml", "jobs: [{program: sleeper, args: [2000000000, 8], nodes: 2}]");
  CHECK(shell.run("cp \"$BUILD\"/tests/transport/sleeper . && weft jobs jobs.yaml").status == 124);
}
