#include "cpu/decoded/interpreting_engine.hpp"

#include "cpu/decoded/decoded_code.hpp"
#include "cpu/decoded/handlers.hpp"
#include "cpu/interpreter.hpp"
#include "cpu/per_layout.hpp"

namespace weft::cpu::decoded {
namespace {

class InterpretingEngine final : public Engine {
 public:
  using Engine::Engine;

  std::optional<Trap> run(State& state) override {
    Interpreter interpreter(state);
    while (!state.stopping) {
      // Only such a step can make an interrupt due, and it then takes it.
      interpreter.step();
      const Layout* layout = state.stopping ? nullptr : shared_layout(state);
      if (layout == nullptr) continue;
      DecodedCode& code = codes_.of(*layout, costs());
      if (Op* op = code.find_or_decode(state.pc)) execute(code, op, state);
    }
    return interpreter.unhandled_trap();
  }

 private:
  PerLayout<DecodedCode> codes_;
};

}  // namespace

std::shared_ptr<Engine> make_interpreting_engine(const Costs& costs) {
  return std::make_shared<InterpretingEngine>(costs);
}

}  // namespace weft::cpu::decoded
