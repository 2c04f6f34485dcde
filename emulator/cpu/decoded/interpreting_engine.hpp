// The portable engine, which decodes each instruction of an image once.
#pragma once

#include <memory>

#include "cpu/engine.hpp"

namespace weft::cpu::decoded {

std::shared_ptr<Engine> make_interpreting_engine(const Costs& costs);

}  // namespace weft::cpu::decoded
