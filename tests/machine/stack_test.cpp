// A stack overflow always faults, and a switch of stacks never does.
#include <fmt/format.h>

#include "machine/fixtures.hpp"
#include "support/catch.hpp"
#include "support/shell.hpp"

using namespace weft::test;

namespace {

/// Runs the command with a size that fits, and with some that reach the heap or below address 0.
void check_stack_sizes(const Shell& shell, const std::string& command) {
  CAPTURE(command);
  const auto run = [&](const char* engine, const char* bytes) {
    return shell.run(fmt::format("weft run -q -n 1 --set node.memory=256MiB --engine {} {} {}",
                                 engine, command, bytes));
  };
  CHECK(run("jit", "1000000").status == 0);
  for (const char* bytes : {"96000000", "1000000000000"}) {
    const Outcome outcome = run("jit", bytes);
    CHECK(outcome.status == 139);
    CHECK_THAT(outcome.err, has_text("the stack overflowed; raise node.memory"));
    CHECK(run("interpreter", bytes).err == outcome.err);
  }
}

}  // namespace

TEST_CASE("no frame, array or alloca jumps out of the stack") {
  const Shell shell;
  const std::string level = GENERATE("-O0", "-O3");
  shell.output("weft-cc " + level + " \"$SOURCE\"/tests/machine/programs/stacks.c -o stacks");
  for (const std::string way : {"frame", "array", "alloca", "aligned", "growing", "move"})
    check_stack_sizes(shell, "./stacks " + way);
}

TEST_CASE("no automatic array of Fortran jumps out of the stack") {
  const Shell shell;
  shell.write("automatic.f90", R"(
subroutine work(n)
  integer(8) :: n
  integer(1), volatile :: space(n)
  space(1) = 1
end
program automatic
  character(20) :: text
  integer(8) :: n
  call get_command_argument(1, text)
  read (text, *) n
  call work(n)
end
)");
  shell.output("weft-fc -O3 -fstack-arrays automatic.f90 -o automatic");
  check_stack_sizes(shell, "./automatic");
}
