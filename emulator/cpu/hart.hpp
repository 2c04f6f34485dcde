// One RV64GC hardware thread, with machine and user mode.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "cpu/bus.hpp"
#include "cpu/costs.hpp"

namespace weft::cpu {

enum class EngineKind { jit, interpreter };
enum class Privilege { user = 0, machine = 3 };

/// Executes instructions for all the harts of one thread, and holds the code that they share.
class Engine;
std::shared_ptr<Engine> make_engine(EngineKind kind, const Costs& costs);

struct Trap {
  std::uint64_t cause, pc, value;  ///< As mcause, mepc and mtval would hold them.
};

class Hart {
 public:
  /// Starts in machine mode at `pc`. `shares_memory` says that the node has a second hart, which
  /// makes every atomic instruction an observation point.
  Hart(Engine& engine, Bus& bus, std::uint64_t hart_id, Address pc, bool shares_memory);

  /// Runs until `stop` is called, or until a trap that has no handler to go to, which it returns.
  /// Calls Bus::observe at each observation point: a fence, reading `mip`, unmasking interrupts,
  /// and the first backward jump, indirect jump or trap at or after the deadline.
  std::optional<Trap> run();
  /// Makes `run` return as soon as the bus call under way does.
  void stop();

  std::uint64_t cycle() const;
  /// Moves the clock on, over time spent asleep or stalled.
  void set_cycle(std::uint64_t cycle);
  void set_deadline(std::uint64_t cycle);
  std::uint64_t instructions() const;

  /// The levels of the interrupt lines, as the bits of `mip`.
  void set_interrupt_lines(std::uint64_t pending);
  /// The `mie` register.
  std::uint64_t enabled_interrupts() const;

  Privilege privilege() const;
  Address pc() const;
  std::uint64_t reg(unsigned index) const;
  void set_reg(unsigned index, std::uint64_t value);

  /// Regions that the bus gave out earlier no longer hold.
  void memory_map_changed();
  /// Someone else wrote to the node's memory, so a reservation from `lr` may be broken.
  void cancel_reservation();
};

}  // namespace weft::cpu
