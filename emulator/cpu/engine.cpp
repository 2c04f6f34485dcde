#include "cpu/engine.hpp"

namespace weft::cpu {

Engine::Engine(const Costs& costs) : costs_(costs) { decoded_.fill(decode_afresh(0)); }

void Engine::find_layout(State& state, Privilege privilege) {
  state.layout(privilege) = layouts_.find(*state.bus, state.pmp, privilege, state.ram_origin);
}

Engine::Decoded Engine::decode_afresh(std::uint32_t encoding) const {
  const isa::Instruction instruction = isa::decode(encoding);
  return {encoding, costs_.of(instruction.operation), instruction};
}

}  // namespace weft::cpu
