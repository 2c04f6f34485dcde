// `weft route` and `weft traffic`, as users run them.
#include "support/catch.hpp"
#include "support/shell.hpp"

namespace weft::test {
namespace {

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("weft route gives the path, the latency, the tables and a diagram") {
  const Shell shell;
  const std::string command = "weft route -t hypercube:16 --from 6 --to 13 --flits 20 --tables";
  const Leaves json(shell.output(command + " --json"));
  CHECK((json.whole("/path/0") == 6 && json.whole("/path/1") == 7 && json.whole("/path/2") == 5 &&
         json.whole("/path/3") == 13 && json.whole("/hops") == 3));
  CHECK(json.whole("/latency_cycles") == 6 + 3 * 5 + 20);
  CHECK((json.whole("/tables/3/next") == 14 && json.whole("/tables/3/nodes/0") == 14));
  CHECK(contains(shell.output(command), "7 -> 5  .........H###################...."));
}

TEST_CASE("weft route gives the traffic and depth of each kind of multicast tree") {
  const auto figures = [](const std::string& tree) {
    const Leaves json(Shell().output(
        "weft route -t mesh:4x3 --from 0 --to 3,4,5,6,10 --json --multicast " + tree));
    return json.text("/traffic") + " at " + json.text("/depth");
  };
  CHECK(figures("unicast") == "13 at 4");
  CHECK(figures("shortest") == "7 at 4");
  CHECK(figures("steiner") == "6 at 5");
}

TEST_CASE("weft traffic finds the saturation point, whatever the number of threads") {
  const Shell shell;
  const std::string command = "weft traffic -t bus:4 --saturation --channels --json --threads ";
  const std::string output = shell.output(command + "1");
  const double saturation = Leaves(output).number("/saturation");
  CHECK((saturation > 0.3 && saturation < 0.35));  // A quarter of the packets stay at home.
  const std::string brief =
      "weft traffic -t torus:4x4 --load 0.2,0.9 --warmup 99 --cycles 400 "
      "--channels --json --threads ";
  CHECK(shell.output(brief + "1") == shell.output(brief + "2"));
}

TEST_CASE("a central controller passes a permutation sooner than random paths do") {
  const auto accepted = [](const std::string& routing) {
    return Leaves(
        Shell().output("weft traffic -t clos:32 --pattern permutation --load 0.9 --json "
                       "--warmup 1000 --cycles 2000 --set network.routing=" +
                       routing));
  };
  const Leaves scheduled = accepted("scheduled"), random = accepted("random-minimal");
  CHECK(scheduled.text("/points/0/saturated") == "false");
  CHECK(scheduled.number("/points/0/latency_cycles") < random.number("/points/0/latency_cycles"));
}

TEST_CASE("the example machines deadlock, and their cures do not") {
  const Shell shell;
  for (const std::string kind : {"channel", "buffer"}) {
    const std::string command =
        "weft traffic --load 0.5 --json -m \"$SOURCE\"/configs/examples/" + kind + "-deadlock";
    const Outcome stuck = shell.run(command + ".yaml");
    CHECK(stuck.status == 123);
    CHECK(contains(stuck.err, "3->0 (vc 0)"));
    CHECK(Leaves(stuck.out).text("/points/0/deadlock") == "true");
    CHECK(Leaves(stuck.out).text("/points/0/saturated") == "false");
    const Leaves cured(shell.output(command + "-cured.yaml"));
    CHECK(cured.text("/points/0/deadlock") == "false");
    CHECK(cured.text("/points/0/saturated") == "true");
  }
}

TEST_CASE("what the network cannot do is refused by name") {
  const Shell shell;
  const auto refuses = [&](const std::string& arguments, const std::string& reason) {
    const Outcome outcome = shell.run("weft " + arguments);
    INFO(outcome.err);
    CHECK((outcome.status == 125 && contains(outcome.err, reason)));
  };
  refuses("traffic --load 0.1 --set network.switching=software", "software switching");
  refuses("traffic --load 0.1 --set network.switching=circuit --set network.collision=deflect",
          "circuit switching cannot deflect");
  refuses("traffic --load 0.1 -t torus:4x4 --set network.virtual_channels=1", "can deadlock");
  refuses("traffic --load 1.5", "the nearest valid value is 1");
  refuses("traffic --load 0.1 --pattern tornad", "tornado");
  refuses("route --from 0 --to 16", "there is no node 16");
  refuses("route --from 0 --to 1 --set network.switching=cut-through --set network.buffer_flits=4",
          "the nearest valid value is 8");
}

}  // namespace weft::test
