// The portable engine, which decodes each instruction of an image once.
#pragma once

#include <memory>

#include "cpu/decoded/decoded_code.hpp"
#include "cpu/engine.hpp"
#include "cpu/per_layout.hpp"

namespace weft::cpu::decoded {

/// The decoded code of all of an engine's layouts.
class Runner {
 public:
  /// Runs the hart up to an instruction that needs the Interpreter, which may be the first. No
  /// interrupt may be due.
  void run(Engine& engine, State& state);

 private:
  PerLayout<DecodedCode> codes_;
};

std::shared_ptr<Engine> make_interpreting_engine(const Costs& costs);

}  // namespace weft::cpu::decoded
