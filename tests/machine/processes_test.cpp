// Under mpirun, output and reports are those of a single process.
#include <fmt/format.h>

#include "machine/fixtures.hpp"
#include "support/catch.hpp"
#include "support/shell.hpp"

using namespace weft::test;

TEST_CASE("a run across processes gives the output and report of one") {
  const Shell shell;
  int processes = 2;
  for (const std::string& arguments :
       {example("ring 2"),
        on("user-level") + " --partitions 2 -t torus:4x3" + program("exchange 1 30 3000"),
        on("coprocessor") + " --set network.model=packet" + example("mandelbrot 32"),
        " -n 2" + example("hello"), program("misbehave deadlock"), program("misbehave illegal"),
        " --time-limit 1ms" + program("misbehave spin"), " -n 4" + program("touch facts")}) {
    CAPTURE(arguments, processes);
    const Outcome alone =
        shell.run("touch data; rm -f *.json; seq 9 | weft run -q --report one.json" + arguments);
    const Outcome spread = shell.run(
        fmt::format("seq 9 | mpirun -n {} weft run -q --report many.json{}", processes, arguments));
    CHECK(spread.status == alone.status);
    CHECK(spread.out == alone.out);
    CHECK(spread.err == alone.err);
    const Leaves report(shell.read("many.json"));
    CHECK(report.without_host() == Leaves(shell.read("one.json")).without_host());
    CHECK(report.number("/host/processes") == processes);
    processes = processes == 4 ? 2 : processes + 1;
  }
}

TEST_CASE("processes share the cases of a comparison") {
  const Shell shell;
  for (const std::string& arguments : {example("ring 2"), example("mandelbrot 32")}) {
    CHECK(shell.output("mpirun -n 2 weft compare --csv" + arguments) ==
          shell.output("weft compare --csv" + arguments));
  }
}

TEST_CASE("processes share a network under synthetic traffic") {
  const Shell shell;
  for (const std::string model : {"flit", "packet"}) {
    const std::string traffic =
        "weft traffic -t torus:6x6 --load 0.3 --warmup 100 --cycles 500 --channels --json --set "
        "network.model=" +
        model;
    CHECK(shell.output("mpirun -n 3 " + traffic) == shell.output(traffic));
  }
}

TEST_CASE("an error in one process ends all, and is told once") {
  const Shell shell;
  for (const char* options : {"--report no/such/r.json", "--set node.clock=0"}) {
    const Outcome spread =
        shell.run(fmt::format("mpirun -n 3 weft run {}{}", options, example("ring")));
    CHECK(spread.status == 125);
    CHECK(spread.err == shell.run(fmt::format("weft run {}{}", options, example("ring"))).err);
  }
  const Outcome lacking =
      shell.run("mkdir a b; cp" + example("ring") +
                " a; mpirun -n 1 -wdir a weft run ring : -n 1 -wdir b weft run ring");
  CHECK(lacking.status == 125);
  CHECK_THAT(lacking.err, has_text("process 1: cannot read the program ring"));

  const std::string spin = "weft run" + program("misbehave spin");
  const Outcome killed =
      shell.run(fmt::format("mpirun -n 1 {0} : -n 1 timeout -s KILL 1 {0}", spin));
  CHECK(killed.status != 0);
  CHECK(killed.status != 124);
}
