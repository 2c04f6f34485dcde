#include "debugger/bus_tap.hpp"

namespace weft::debugger {

BusTap::BusTap(cpu::State& state) : state_(state), bus_(*state.bus) { state.bus = this; }

BusTap::~BusTap() { state_.bus = &bus_; }

}  // namespace weft::debugger
