#include "machine/result.hpp"

namespace weft::machine {

void Result::merge(const Result& other) {
  instructions += other.instructions;
  messages += other.messages;
  cpu.computing += other.cpu.computing;
  cpu.communicating += other.cpu.communicating;
  cpu.waiting += other.cpu.waiting;
  coprocessor_busy_cycles += other.coprocessor_busy_cycles;
  network.merge(other.network);
}

}  // namespace weft::machine
