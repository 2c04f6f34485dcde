// Runs a program through the library, as docs/extending.md shows, and prints its time.
#include <iostream>
#include <weft/emulator.hpp>

int main(int /*argc*/, char** argv) {
  using namespace weft::machine;
  const Home home = weft::installed_home();
  MachineChoice choice;
  choice.base = "ncube2";
  choice.nodes = "8";
  Workload workload;
  workload.program = argv[1];
  const Result result = Machine(describe(choice, home), workload, home, {}).run();
  std::cout << result.time << '\n';
  return result.exit_status;
}
