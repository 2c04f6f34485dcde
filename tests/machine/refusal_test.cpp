// Bad input and bad guests get a clear message, and harm nothing.
#include <fmt/format.h>

#include <cerrno>

#include "machine/fixtures.hpp"
#include "support/catch.hpp"
#include "support/shell.hpp"

using namespace weft::test;

namespace {

struct Refusal {
  std::string input;
  int status;
  std::vector<std::string> says;
};

void check(const Outcome& outcome, const Refusal& refusal) {
  CAPTURE(refusal.input);
  CHECK(outcome.status == refusal.status);
  for (const std::string& text : refusal.says) CHECK_THAT(outcome.err, has_text(text));
}

}  // namespace

TEST_CASE("a wrong machine file names the file, the line and the key") {
  const Shell shell;
  shell.write("loop.yaml", "extends: m.yaml\n");
  for (const Refusal& refusal : std::vector<Refusal>{
           {"node:\n  clok: 20 MHz\n", 125, {"m.yaml:2", "node.clok", "'node.clock'?"}},
           {"\nnetwrok:\n  clock: 20 MHz\n", 125, {"m.yaml:2", "'network'?"}},
           {"extend: default\n", 125, {"m.yaml:1", "'extends'?"}},
           {"node:\n  interface: blind\n", 125, {"m.yaml:2: node.interface", "'blind-dma'?"}},
           {"node:\n  clock: 20\n", 125, {"m.yaml:2: node.clock", "needs a unit"}},
           {"node:\n  clock: 0 MHz\n", 125, {"m.yaml:2: node.clock", "out of range"}},
           {"node:\n  memory:\n", 125, {"m.yaml:2: node.memory", "needs a value"}},
           {"node:\n  quantum: [1, 2]\n", 125, {"m.yaml:2: node.quantum", "not a list"}},
           {"node:\n  quantum: 1\n  Quantum: 2\n", 125, {"m.yaml:3", "already set at m.yaml:2"}},
           {"node: 5\n", 125, {"m.yaml:1", "key: value"}},
           {"node:\n\tclock: 1 MHz\n", 125, {"m.yaml:2"}},
           {"\n\ntopology: hypercube:6\n", 125, {"m.yaml:3: topology", "64"}},
           {"extends: loop.yaml\n", 125, {"loop.yaml:1", "extending itself"}},
           {"extends: defualt\n", 125, {"m.yaml:1", "'default'?"}},
           {"node: &a\n  dma: *a\n", 125, {"m.yaml:2"}},
           {"seed: 1\n---\n, x\n", 125, {"m.yaml:3", "stray comma"}},
           {"\n", 125, {"m.yaml is empty"}},
           {std::string(100'000, '['), 125, {"m.yaml:"}},
       }) {
    shell.write("m.yaml", refusal.input);
    check(shell.run("weft config -m m.yaml"), refusal);
  }
}

TEST_CASE("what is too large is refused under a cap on memory") {
  const Shell shell;
  shell.output(R"(
    echo "links: [$(yes 1, | head -n 700000 | tr -d '\n')]" >long.yaml
    echo "jobs: [{program: p, nodes: 1, args: &a [$(yes '"",' | head -n 50000 | tr -d '\n')]}," >bomb.yaml
    yes '  {program: p, nodes: 1, args: *a},' | head -n 1000 >>bomb.yaml; echo ']' >>bomb.yaml)");
  for (const Refusal& refusal : std::vector<Refusal>{
           {"config -m long.yaml", 125, {"long.yaml:1", "over 600000 keys and values"}},
           {"jobs bomb.yaml", 125, {"bomb.yaml:1", "aliases expand"}},
           {"run -n 4194304" + example("hello"), 125, {"4194304 nodes need at least"}},
           {"traffic -t torus:1024x1024 --load 0.1",
            125,
            {"routers of torus:1024x1024 need at least"}},
       }) {
    check(shell.run("ulimit -v 700000; weft " + refusal.input), refusal);
  }
}

TEST_CASE("a machine file means the same however it is typed, and survives weft config") {
  const Shell shell;
  shell.write("base.yaml", "topology: mesh:4x2\nnode:\n  clock: 20 MHz\n");
  shell.write("clean.yaml",
              "extends: base.yaml\nnode:\n  memory: 64 MiB\n  interface: user-level\n");
  shell.write("messy.yaml",
              "\xef\xbb\xbf# mine\r\n\r\nNode:\r\n    Memory: 65536kib  \r\n    interface: 'User "
              "Level'\r\nnetwork:\r\nEXTENDS: base.yaml");
  const std::string resolved = shell.output("weft config -m clean.yaml");
  shell.write("pasted.yaml",
              "# mine\rextends:\u00a0base.yaml\rnode:\r\u00a0 memory: 64\u00a0MiB\r  interface: "
              "user-level\r");
  CHECK(shell.output("weft config -m pasted.yaml") == resolved);
  CHECK_THAT(resolved, has_text("clock: 20 MHz") && has_text("memory: 64 MiB") &&
                           has_text("topology: mesh:4x2"));
  CHECK(shell.output("weft config -m messy.yaml") == resolved);
  CHECK(shell.output("weft config -t mesh:4x2 --set node.clock=20mhz --set node.memory=64MiB --set "
                     "node.interface=user-level") == resolved);
  shell.write("resolved.yaml", resolved);
  CHECK(shell.output("weft config -m resolved.yaml") == resolved);
}

TEST_CASE("the reference page lists the keys as they are declared") {
  const Shell shell;
  CHECK_THAT(shell.output("cat \"$SOURCE\"/docs/machine-files.md"),
             has_text(shell.output("weft config --keys")));
}

TEST_CASE("a wrong executable or command line says what to do") {
  const Shell shell;
  shell.write("main.c", "int main(void) { return 0; }\n");
  shell.output(
      "riscv64-linux-gnu-gcc main.c -o dynamic && weft-cc -c main.c && weft-cc main.o -o good && "
      "head -c 5000 good >cut");
  for (const Refusal& refusal : std::vector<Refusal>{
           {"run dynamic", 125, {"dynamically linked", "weft-cc"}},
           {"run main.o", 125, {"not been linked", "weft-cc"}},
           {"run main.c", 125, {"not an executable", "weft-cc"}},
           {"run cut", 125, {"cut off", "weft-cc"}},
           {"run /bin/true", 125, {"not for RISC-V", "weft-cc"}},
           {"run missing", 125, {"missing", "No such file"}},
           {"run --set node.memory=64KiB good", 125, {"node.memory=2MiB"}},
           {"run", 125, {"PROGRAM"}},
           {"rnu good", 125, {"'run'?"}},
           {"run --reprot r.json good", 125, {"--report?"}},
           {"run --time-limit 5 good", 125, {"--time-limit", "needs a unit"}},
           {"run -n 0 good", 125, {"-n 0"}},
           {"run --place 99=good good", 125, {"no node 99"}},
           {"run --report no/such/r.json good", 125, {"cannot write no/such/r.json"}},
           {"run --report good good", 125, {"will not write good"}},
           {"compare --vary node.clock=1MHz,fast good", 125, {"node.clock", "fast"}},
           {"config >/dev/full", 125, {"No space left"}},
       }) {
    check(shell.run("weft " + refusal.input), refusal);
  }
  CHECK(shell.run("weft run --set node.memory=2MiB good").status == 0);
}

TEST_CASE("a guest's fault names the node, the cause and the pc") {
  const Shell shell;
  for (const Refusal& refusal : std::vector<Refusal>{
           {"load 0", 139, {"node 3: load access fault at address 0x0, pc 0x"}},
           {"store 0x5000", 139, {"node 3: store access fault at address 0x5000"}},
           {"store 0x10000", 139, {"node 3: store access fault"}},
           {"store 0x20000000", 139, {"node 3: store access fault"}},
           {"load 0x1ffffffc", 139, {"node 3: load access fault"}},
           {"load 0xfffffffffffffff8", 139, {"node 3: load access fault"}},
           {"store 0x4000011118", 139, {"privileged device register"}},
           {"jump 0x1000", 139, {"instruction access fault"}},
           {"illegal", 132, {"node 3: illegal instruction"}},
           {"abort", 134, {"node 3: killed by SIGABRT"}},
           {"recurse", 139, {"stack overflowed"}},
           {"send 4", 134, {"weft_send: there is no node 4"}},
           {"exit 7", 7, {"node 3 exited with status 7"}},
           {"leave 5", 5, {"node 3 exited with status 5, which ends the run"}},
       }) {
    const Outcome outcome = shell.run("weft run -n 4" + program("misbehave " + refusal.input));
    check(outcome, refusal);
    CHECK(outcome.out == "before\n");
  }
  check(shell.run("weft run -n 4" + on("user-level") + program("misbehave overrun")),
        {"overrun", 139, {"FIFO overrun"}});
  for (const Refusal& refusal : std::vector<Refusal>{
           {"memory", 139, {"DMA outside memory"}},
           {"overrun", 139, {"DMA overrun"}},
           {"long", 135, {"too long for the DMA buffers"}},
           {"scan", 139, {"only the user-level interface has a control network"}},
           {"wait", 123, {"deadlock"}},
       }) {
    check(shell.run("weft run --bare" + program("devices " + refusal.input)), refusal);
  }
}

TEST_CASE("a run that cannot finish ends, with the same report on any threads") {
  const Shell shell;
  for (const std::string& interface : interfaces) {
    for (const auto& [deed, status] : {std::pair{"deadlock", "deadlock"},
                                       {"spin", "time-limit"},
                                       {"illegal", "fault"},
                                       {"exit 3", "failed"}}) {
      const std::string arguments =
          "--time-limit 3ms" + on(interface) + program(std::string("misbehave ") + deed);
      const Leaves report = shell.report(arguments);
      CHECK(report.text("/status") == status);
      CHECK(shell.report("--partitions 3 --engine interpreter " + arguments).without_host() ==
            report.without_host());
    }
  }
  CHECK(shell.run("weft run" + program("misbehave deadlock")).status == 123);
  CHECK(shell.run("weft run --time-limit 1ms" + program("misbehave spin")).status == 124);
  CHECK(shell
            .run("timeout --preserve-status -s INT 1 weft run --report r.json" +
                 program("misbehave spin"))
            .status == 130);
  CHECK(Leaves(shell.read("r.json")).text("/status") == "interrupted");
}

TEST_CASE("a guest's files are confined, whatever links there are") {
  const Shell shell;
  shell.output(
      "mkdir in in/sub inner && echo secret >inner/file && cd in && echo mine >own && mkfifo pipe "
      "&& ln -s ../inner/file link &&"
      "ln -s ../inner folder && ln -s ../inner/new dangling && ln -s $PWD/own good && ln -s loop "
      "loop");
  const auto touch = [&](const std::string& options, const std::string& deed) {
    return shell.run("cd in && weft run -n 1 " + options + program("touch " + deed)).status;
  };
  for (const char* deed :
       {"read ../inner/file", "read link", "read folder/file", "read sub/../../inner/file",
        "read /etc/passwd", "read /cwd/../inner/file", "read ../inner/missing", "write link",
        "write dangling", "write folder/new", "remove folder/file", "remove ../in", "read pipe"}) {
    CAPTURE(deed);
    CHECK(touch("", deed) == EACCES);
  }
  CHECK(touch("", "read missing/../link") == ENOENT);
  CHECK(touch("", "read loop") == ELOOP);
  CHECK(touch("", "read good") == 0);
  CHECK(touch("", "write sub/../sub/new") == 0);
  CHECK(touch("--dir ../inner", "read link") == 0);
  CHECK(touch("", "remove link") == 0);
  CHECK(shell.read("inner/file") == "secret\n");
  CHECK_FALSE(shell.exists("inner/new"));
}
