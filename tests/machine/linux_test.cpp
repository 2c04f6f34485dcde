// Linux calls do what Linux does, or fail.
#include <fmt/format.h>

#include "machine/fixtures.hpp"
#include "support/catch.hpp"
#include "support/shell.hpp"

using namespace weft::test;

namespace {

std::string scene(const std::string& options, const std::string& name) {
  return "weft run -q --time-limit 10s " + options + program("linux_nodes " + name);
}

}  // namespace

TEST_CASE("each group of Linux calls gives what it gives under QEMU, and leaves the same files") {
  for (const char* group : {"links", "names", "random_names", "attributes", "data", "locks",
                            "mappings", "protections", "waits", "timers", "signals"}) {
    CAPTURE(group);
    const auto run_under = [&](const std::string& emulator) {
      return Shell().output(fmt::format(
          "umask 022; {}{} {} && find . -printf '%p %M\\n' | sort && find . -type f | sort | xargs "
          "-r cksum",
          emulator, program("linux_calls"), group));
    };
    CHECK(run_under("weft run -q -n 1") == run_under("qemu-riscv64"));
  }
}

TEST_CASE("an append stays whole, however long it is and however many parts it has") {
  const Shell shell;
  shell.output(scene("-n 4", "append"));
  CHECK(shell.output("tr -s a-d <shared | sort") == "a\nb\nc\nd\n");
}

TEST_CASE("locks hold between nodes and between jobs") {
  for (const std::string kind : {"flock", "fcntl"}) {
    const Shell shell;
    shell.output(scene("-n 8", "count_under_lock " + kind));
    CHECK(shell.read("shared") == "40");
    shell.write("jobs.yaml",
                fmt::format("jobs: [{0}, {0}]",
                            "{program: p, nodes: 2, args: [count_under_lock, " + kind + "]}"));
    shell.output("cp" + program("linux_nodes") + " p && weft jobs jobs.yaml");
    CHECK(shell.read("shared") == "60");
  }
  const Shell shell;
  CHECK(shell.output(scene("-n 4", "lock_in_a_circle")) == "EDEADLK\n");
  CHECK(shell.run(scene("-n 2", "lock_for_ever")).status == 123);
  shell.write("jobs.yaml",
              "jobs: [{program: p, nodes: 2, args: [lock_for_ever], time_limit: 1 s}]");
  CHECK(shell.run("cp" + program("linux_nodes") + " p && weft jobs jobs.yaml").status == 123);
}

TEST_CASE("nodes share a mapped file, and stores that could not reach it are faults") {
  const Shell shell;
  CHECK_THAT(shell.run(scene("-n 1", "store_past_the_end")).err,
             has_text("SIGBUS") && has_text("past the file's end"));
  CHECK_THAT(shell.run(scene("-n 1", "store_to_protected_page")).err,
             has_text("store access fault") && has_text("mprotect"));
  shell.output(scene("-n 8", "share_a_page"));
  CHECK(shell.read("shared") == "abcdefgh");
}

TEST_CASE("timers interrupt messages on every design, and lose none") {
  const Shell shell;
  for (const std::string& interface : interfaces)
    shell.output(scene("-n 4" + on(interface), "ring_in_mpi"));
  shell.output(scene("-n 4 --set transport=sctp", "ring_in_mpi"));
}

TEST_CASE("runs with locks, mappings, timers and file times repeat") {
  for (const char* name : {"count_under_lock flock", "share_a_page", "ring_in_mpi"}) {
    CAPTURE(name);
    const std::string arguments = "-n 4" + program("linux_nodes ") + name;
    CHECK(Shell().report(arguments).without_host() ==
          Shell().report("--partitions 3 --engine interpreter " + arguments).without_host());
  }
  const Shell shell;
  const std::string times = shell.output("touch input; " + scene("-n 1", "compare_times input"));
  CHECK_THAT(times, has_text("1 946684800.000"));
  CHECK(shell.output("touch -d tomorrow input; " + scene("-n 1", "compare_times input")) == times);
}

TEST_CASE("no call reaches outside, and realpath works in each directory that is allowed") {
  const Shell shell;
  shell.output("mkdir in data && echo secret >secret && touch data/file && ln -s data alias");
  shell.output("cd in && " + scene("-n 1", "reach_outside ../secret"));
  CHECK(shell.read("secret") == "secret\n");
  for (const std::string directory : {"../data", "\"$OLDPWD\"/data", "\"$OLDPWD\"/alias"})
    shell.output("cd in && " + scene("-n 1 --dir " + directory, "resolve " + directory + "/file"));
}

TEST_CASE("a failure names what the program had asked for in vain, if that may be the cause") {
  const Shell shell;
  CHECK_THAT(shell.run(scene("-n 1", "fail_to_fork")).err, has_text("ENOSYS") && has_text("clone"));
  CHECK_THAT(shell.run(scene("-n 1", "fail_to_open ../input")).err,
             has_text("refused \"../input\"") && !has_text("ENOSYS"));
  CHECK_THAT(
      shell.run(scene("-n 1 --env TZ=Asia/Tokyo", "fail_after_doing_without ../options")).err,
      has_text("status 1") && !has_text("refused"));
}

TEST_CASE("a rank that fails ends the run, unless it has left MPI") {
  const Shell shell;
  for (const std::string& interface : interfaces) {
    CAPTURE(interface);
    const std::string options = "-n 4 --set messaging.protocol=rendezvous" + on(interface);
    const Outcome outcome = shell.run(scene("--report r.json " + options, "give_up"));
    CHECK(outcome.status == 3);
    CHECK(outcome.out == "usage\n");
    CHECK(Leaves(shell.read("r.json")).whole("/time_ps") < 5'000'000'000);
    const Outcome late = shell.run(scene(options, "fail_after_finalize"));
    CHECK(late.status == 3);
    CHECK(late.out == "results\n");
  }
  shell.write("jobs.yaml",
              "jobs: [{program: p, nodes: 2, args: [give_up], time_limit: 1 s},"
              "       {program: p, nodes: 2, args: [ring_in_mpi]}]");
  const Leaves jobs(
      shell.run("cp" + program("linux_nodes") + " p && weft jobs --json jobs.yaml").out);
  CHECK(jobs.text("/jobs/0/status") == "failed");
  CHECK(jobs.text("/jobs/1/status") == "ok");
}
