// `weft alloc`, as a user runs it.
#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/shell.hpp"

using weft::test::Leaves;
using weft::test::Shell;

namespace {

std::string record(int job, int submitted, int runs, int processors) {
  return fmt::format("{} {} -1 {} {} -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n", job, submitted, runs,
                     processors);
}

}  // namespace

TEST_CASE("a script gives each strategy's grants") {
  const Shell shell;
  const std::string command = "weft alloc --dimension 2 --strategy buddy,Gray --script s --json";
  // Nodes 1 and 3 are left for e: neighbours in Gray order, but not in binary order.
  shell.write("s", "alloc a 0\nalloc b 0\nalloc c 0\nfree b\nalloc e 1\nfree e\n");
  const Leaves clean(shell.output(command));
  CHECK(clean.text("/results/0/strategy") == "buddy");
  CHECK(clean.whole("/results/0/grants/2/0") == 2);
  CHECK(clean.text("/results/0/grants/3") == "null");
  CHECK(clean.whole("/results/1/grants/2/0") == 3);
  CHECK(clean.whole("/results/0/refusals") == 1);

  shell.write("s",
              "\ufeff# mine\r\nALLOC a 0\r\n\r\n\talloc  b\t0 # two\ralloc\u00a0c 0\nFree b\nalloc "
              "e 1\nfree e");
  CHECK(Leaves(shell.output(command)).without_host() == clean.without_host());

  const Leaves compacted(shell.output(command + " --compact"));
  CHECK(compacted.whole("/results/0/moves") == 1);
  CHECK(compacted.whole("/results/0/refusals") == 0);
  CHECK(Leaves(shell.output(command + " --failed 0")).whole("/results/0/grants/0/0") == 1);
}

TEST_CASE("a workload log is queued, with its sizes rounded up") {
  const Shell shell;
  shell.write("log", "; Computer: small\n" + record(2, 110, 10, 3) + record(1, 100, 30, 5) +
                         record(3, 120, -1, 1));
  const Leaves result(shell.output("weft alloc --dimension 3 --strategy best --swf log --json"));
  CHECK(result.whole("/skipped_records") == 1);
  CHECK(result.number("/results/0/total_time_s") == 40);
  CHECK(result.number("/results/0/mean_wait_s") == 10);
  CHECK(result.number("/results/0/utilisation") == (8 * 30 + 4 * 10) / (8 * 40.0));
}

TEST_CASE("bad requests are refused with their line") {
  const Shell shell;
  const auto refusal = [&](const std::string& option, const std::string& content,
                           const std::string& message) {
    shell.write("in", content);
    const auto outcome = shell.run("weft alloc --dimension 3 " + option + " in");
    INFO(outcome.err);
    CHECK((outcome.status == 125 && outcome.out.empty()));
    CHECK(outcome.err.find(message) != std::string::npos);
  };
  refusal("--script", "alloc a 1\n\nalloc b 4\n", "in:3: 'b' asks for dimension 4");
  refusal("--script", "alloc a 1\r\nalloc a 1\r\n", "in:2: the name 'a' is repeated");
  refusal("--script", "alloc job 1\nfree jbo\n", "in:2: unknown name 'jbo'; did you mean 'job'?");
  refusal("--script", "alloc a 1\nfree a\nfree a\n", "in:3: 'a' has been freed already");
  refusal("--script", "alloc a -1\n", "in:1: ");
  refusal("--script", "aloc a 1\n", "in:1: unknown command");
  refusal("--swf", record(1, 0, 1, 1) + "2 0 0\n", "in:2: a record has 18 fields");
  refusal("--swf", record(1, 0, 1, 9), "in:1: job 1 has 9 processors");
  refusal("--swf", record(1, 0, 1, 1) + record(1, 0, 1, 1), "in:2: job 1 is repeated");
  refusal("--swf", "x" + record(1, 0, 1, 1), "in:1: field 1 is 'x1'");
  refusal("--requests 5 --swf", record(1, 0, 1, 1), "cannot go with --swf");
}

TEST_CASE("generated requests repeat, and complete strategies use the machine better") {
  const Shell shell;
  const std::string command = "weft alloc --dimension 8 --requests 3000 --json";
  const Leaves result(shell.output(command));
  CHECK(Leaves(shell.output(command)).without_host() == result.without_host());
  CHECK(result.text("/results/5/strategy") == "best");
  CHECK(result.number("/results/0/recognised") < result.number("/results/1/recognised"));
  CHECK(result.number("/results/1/recognised") < 1);
  CHECK(result.number("/results/5/utilisation") > result.number("/results/0/utilisation") + 0.02);
  CHECK(result.number("/results/5/fragmentation") < result.number("/results/0/fragmentation"));
}
