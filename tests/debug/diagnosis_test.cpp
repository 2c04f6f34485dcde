// What `weft run` says, with no debugger, about a run that goes wrong.
#include <algorithm>

#include "debug/fixtures.hpp"
#include "support/catch.hpp"

namespace weft::test {
namespace {

/// The message, without its first line, which has the time or the pc.
std::string diagnosis(const Shell& shell, const std::string& arguments, int status) {
  const Outcome outcome = shell.run("weft run -q --time-limit 10ms " + arguments);
  INFO(outcome.err);
  CHECK(outcome.status == status);
  return outcome.err.substr(outcome.err.find('\n') + 1);
}

void check_has(const std::string& text, const std::string& part) {
  INFO(text << "should have\n" << part);
  CHECK(text.find(part) != std::string::npos);
}

TEST_CASE("a deadlock says who waits for whom, and where") {
  const Shell shell;
  const auto at = [&](const std::string& mark) { return marked_line(shell, "stuck.c", mark); };
  for (const std::string& design : designs) {
    CHECK(diagnosis(shell, "-n 4" + design + subject("stuck ring"), 123) ==
          "  nodes 0-3 wait for a message from node+1, tag 7\n      in weft_recv\n"
          "      in await at " +
              at("await") + "\n      in ring at " + at("ring") + "\n      in main at " +
              at("call of ring") + "\n  4 nodes wait in a cycle: 0 -> 1 -> 2 -> 3 -> 0\n");
    check_has(diagnosis(shell, design + subject("stuck pairs"), 123),
              "nodes 0-15 wait to send to node xor 1, tag 3\n");
    const std::string tags = diagnosis(shell, design + subject("stuck tags"), 123);
    check_has(tags,
              "node 1 waits for a message from node 0, tag 6\n"
              "  node 1 holds an unreceived message from node 0, tag 5\n");
    check_has(tags, "nodes 0,2-15 have exited");
    const std::string barrier = diagnosis(shell, design + subject("stuck barrier"), 123);
    check_has(barrier, "in weft_barrier\n");
    check_has(barrier, "node 15 has exited");
  }
}

TEST_CASE("so does a deadlock in MPI") {
  const Shell shell;
  for (const std::string& design : designs) {
    for (const std::string call : {"MPI_Recv", "MPI_Ssend", "MPI_Probe"}) {
      const std::string text =
          diagnosis(shell, "-n 8" + design + subject("stuck_mpi " + call), 123);
      check_has(text, "node-1, tag 42\n");
      check_has(text, call + "\n      in main at " + marked_line(shell, "stuck_mpi.c", call));
    }
  }
}

TEST_CASE("thousands of nodes fit on a screen, alike or not") {
  const Shell shell;
  check_has(diagnosis(shell, "-n 4096" + subject("stuck ring"), 123),
            "nodes 0-4095 wait for a message from node+1, tag 7\n");
  CHECK(std::ranges::count(diagnosis(shell, "-n 1024" + subject("stuck scatter"), 123), '\n') < 20);
}

TEST_CASE("a fault and the time limit show where every node is") {
  const Shell shell;
  const auto at = [&](const std::string& mark) { return marked_line(shell, "stuck.c", mark); };
  for (const std::string& design : designs) {
    const std::string crash = diagnosis(shell, design + subject("stuck crash"), 139);
    check_has(crash, "  node 15:\n      in crash at " + at("crash"));
    check_has(crash, "nodes 0-14 wait for a message from node 15, tag 1\n");
    const std::string spin = diagnosis(shell, design + subject("stuck spin"), 124);
    check_has(spin, "  node 15:\n      in spin at " + at("spin"));
    check_has(spin, "nodes 0-14 wait for a message from any node, any tag\n");
  }
  check_has(diagnosis(shell, subject("stuck abort"), 134),
            "in raise\n      in abort\n      in main at " + at("abort"));
  check_has(diagnosis(shell, "-n 1 --set node.memory=4MiB" + subject("stuck recurse"), 139),
            " times)\n      and further calls\n");
}

TEST_CASE("a backlog in the hardware is shown") {
  const std::string text =
      diagnosis(Shell(), "-n 2 --set node.fifo.depth=5" + designs[1] + subject("stuck flood"), 123);
  check_has(text, "unsent packets in the request FIFO: 5\n");
  check_has(text, "unread packets in the request FIFO: 5\n");
}

TEST_CASE("a stripped program, or one that forges its ledger, is diagnosed as far as it can be") {
  const Shell shell;
  shell.output("riscv64-linux-gnu-strip -o stripped" + subject("stuck"));
  check_has(diagnosis(shell, "stripped ring", 123), "from node+1, tag 7\n      in 0x");
  check_has(diagnosis(shell, subject("stuck forge"), 123), "from node 2147483647");
  shell.output("weft-cc -O2 -o plain \"$SOURCE\"/tests/debug/programs/stuck.c");
  check_has(diagnosis(shell, "plain ring", 123), "in weft_recv\n      in ring\n      in main\n");
}

TEST_CASE("the diagnosis depends on neither threads, engine nor the program's place") {
  const Shell shell;
  shell.output("cp" + subject("stuck") + " elsewhere");
  for (const std::string& design : designs) {
    for (const std::string deed : {" scatter", " crash", " spin", " recurse"}) {
      const std::string run = "weft run -q --time-limit 2ms --set node.memory=4MiB" + design;
      CHECK(shell.run(run + " --partitions 3 --engine interpreter elsewhere" + deed).err ==
            shell.run(run + " --threads 1" + subject("stuck") + deed).err);
    }
  }
}

}  // namespace
}  // namespace weft::test
