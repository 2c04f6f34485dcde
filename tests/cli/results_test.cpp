// Results say what was measured, and come even from a run that is stopped.
#include <fmt/format.h>

#include <cmath>
#include <csignal>

#include "machine/fixtures.hpp"
#include "sim/host_memory.hpp"
#include "support/catch.hpp"
#include "support/shell.hpp"

using namespace weft::test;

namespace {

const std::string endless = " \"$BUILD\"/tests/cli/endless ";

/// Signals `command` a moment after its program has started. It may use the pipe "stuck", which
/// nobody reads or writes. Returns its status.
int signalled(const Shell& shell, const std::string& command, int signal) {
  return shell
      .run(fmt::format("rm -f started stuck; mkfifo stuck; exec 9<>stuck; {} & "
                       "while [ ! -e started ] && kill -0 $!; do sleep 0.02; done; sleep 0.2; "
                       "kill -{} $!; wait $!",
                       command, signal))
      .status;
}

}  // namespace

TEST_CASE("speed-up is against the smallest of the same kind, in any order") {
  const Shell shell;
  for (const char* list :
       {"ring:4,hypercube:4,ring:16,Hypercube:16", "Hypercube:16,ring:16,hypercube:4,ring:4"}) {
    const Leaves study(shell.output(
        fmt::format("weft compare --json --vary topology={}{}", list, example("ring"))));
    const auto figure = [&](const std::string& topology, const std::string& name) {
      int run = 0;
      while (study.text(fmt::format("/runs/{}/varied/topology", run)) != topology) ++run;
      return study.number(fmt::format("/runs/{}/{}", run, name));
    };
    CHECK(figure("ring:16", "speedup") ==
          figure("ring:4", "time_ps") / figure("ring:16", "time_ps"));
    CHECK(figure("Hypercube:16", "speedup") ==
          figure("hypercube:4", "time_ps") / figure("Hypercube:16", "time_ps"));
    CHECK(figure("hypercube:4", "speedup") == 1);
  }
  CHECK_THAT(shell.output("weft compare --vary topology=ring:4,hypercube:16" + example("ring")),
             !has_text("speed-up"));
}

TEST_CASE("what was not measured is not 0") {
  const Shell shell;
  const Leaves alone = shell.report("-n 1" + example("hello"));
  CHECK(alone.text("/network/mean_latency_cycles") == "null");
  CHECK(alone.text("/transport/retransmissions") == "null");

  const std::string sheet = shell.output(
      "weft compare -n 2 --csv --html page --vary machine=default,cluster" + example("hello"));
  CHECK_THAT(sheet, has_text(",,0,,,,,0,\n"));
  CHECK_THAT(shell.read("page"), !has_text("Packet latency") && !has_text("Cost of communication"));

  shell.output("weft traffic --load 0 --html page");
  CHECK_THAT(shell.read("page"), !has_text("mean hops") && !has_text("Packet latency"));

  shell.output("cp" + example("hello") + " .");
  shell.write("jobs.yaml",
              "jobs: [{program: hello, nodes: 1}, {program: hello, nodes: 1, arrival: 1 s}]");
  const Leaves jobs(shell.run("weft jobs --json --time-limit 5us jobs.yaml").out);
  CHECK(jobs.text("/jobs/0/instructions") == "null");
  CHECK(jobs.text("/jobs/1/run_ps") == "null");

  CHECK(Leaves(shell.output("weft topo ring:1 --json")).text("/mean_distance") == "null");

  shell.write("script", "alloc a 1\n");
  CHECK(Leaves(shell.output("weft alloc -d 2 --script script --json"))
            .text("/results/0/host/worst_release_ns") == "null");
}

TEST_CASE("weft traffic counts the packets that are lost while it measures") {
  const Shell shell;
  const std::string command = "weft traffic --load 0.1 --set network.loss=20% --cycles 10000";
  const Leaves traffic(shell.output(command + " --json"));
  const double lost = traffic.number("/points/0/lost_packets");
  CHECK(std::abs(lost / (lost + traffic.number("/points/0/packets")) - 0.2) < 0.03);
  CHECK_THAT(shell.output(command), has_text("lost"));
}

TEST_CASE("a signal ends a run with its report, whatever it is waiting for") {
  const Shell shell;
  for (const auto& [how, signal] : {std::pair{"spin", SIGTERM},
                                    {"spin", SIGHUP},
                                    {"print >stuck", SIGINT},
                                    {"complain 2>stuck", SIGTERM},
                                    {"read <stuck", SIGINT}}) {
    CAPTURE(how, signal);
    CHECK(signalled(shell, "weft run -n 2 --threads 2 --report r.json" + endless + how, signal) ==
          128 + signal);
    const Leaves report(shell.output("cat r.json; rm r.json"));
    CHECK(report.text("/status") == "interrupted");
    CHECK(report.number("/exit_status") == 128 + signal);
  }
}

TEST_CASE("a signal ends the other commands with their results too") {
  const Shell shell;
  CHECK(signalled(shell, "weft compare -n 1 --threads 1 --json" + endless + "read <stuck >out",
                  SIGTERM) == 143);
  const Leaves study(shell.read("out"));
  CHECK(study.text("/runs/0/status") == "interrupted");
  CHECK_FALSE(study.has("/runs/2/time_ps"));
  CHECK_FALSE(shell.exists("saw-the-end"));

  shell.output("cp" + endless + ".");
  shell.write("jobs.yaml", "jobs: [{program: endless, args: [print], nodes: 1}]");
  CHECK(signalled(shell, "weft jobs --report r.json jobs.yaml >stuck", SIGHUP) == 129);
  CHECK(Leaves(shell.read("r.json")).text("/jobs/0/status") == "interrupted");

  const Outcome traffic = shell.run(
      "timeout --preserve-status 1 weft traffic --json --html page --load 0,0.1 --cycles 1e9");
  CHECK(traffic.status == 143);
  CHECK(Leaves(traffic.out).text("/points/0/saturated") == "false");
  CHECK(Leaves(traffic.out).text("/points/1/accepted") == "null");
  CHECK(shell.exists("page"));
}

TEST_CASE("a run that is about to exhaust the host's memory stops with its report") {
  const Shell shell;
  for (const char* quantum : {"10000", "100000000"}) {
    const Outcome outcome =
        shell.run(fmt::format("ulimit -m 200000; weft run -n 1 --set node.memory=2GiB --set "
                              "node.quantum={} --report r.json{}fill",
                              quantum, endless));
    CHECK(outcome.status == 122);
    CHECK_THAT(Leaves(shell.read("r.json")).text("/message"),
               has_text("memory is about to run out"));
  }
}

TEST_CASE("the memory that is left follows the host and both versions of control groups") {
  const Shell shell;
  const auto left = [&] { return weft::sim::HostMemory(shell.directory()).room().left; };
  shell.output("mkdir -p proc/self sys/fs/cgroup/a/b sys/fs/cgroup/memory");
  shell.write("proc/meminfo", "MemTotal: 9 kB\nMemAvailable:  7 kB\nSwapFree: 1 kB\n");
  CHECK(left() == 8192);

  shell.write("proc/self/cgroup", "0::/a/b\n");
  shell.write("sys/fs/cgroup/a/b/memory.max", "max\n");
  shell.write("sys/fs/cgroup/a/memory.max", "5000\n");
  shell.write("sys/fs/cgroup/a/memory.current", "4000\n");
  shell.write("sys/fs/cgroup/a/memory.stat", "anon 3700\ninactive_file 200\nactive_file 100\n");
  CHECK(left() == 1300);

  shell.write("proc/self/cgroup", "5:cpu:/\n4:memory:/outside/the/container\n");
  shell.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "900\n");
  shell.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "500\n");
  CHECK(left() == 400);
}
