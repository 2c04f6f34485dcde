#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "cpu/bus.hpp"
#include "cpu/hart.hpp"
#include "node/hart_meter.hpp"
#include "node/poll_pacer.hpp"
#include "sim/event_queue.hpp"
#include "sim/fiber.hpp"

namespace weft::node {

class Node;

/// The registers from which a backtrace starts.
struct CallFrame {
  cpu::Address pc = 0, return_address = 0, stack_pointer = 0, frame_pointer = 0;
};

/// A hart in its node: the fiber that it runs on, its timer, and its place in emulated time. The
/// hart runs ahead of the machine, and its fiber waits at each observation point for the machine
/// to catch up.
class Processor final : public cpu::Bus, private sim::Handler {
 public:
  /// Number 0 is the CPU, and 1 the coprocessor.
  Processor(Node& node, unsigned number, cpu::Address entry, std::span<std::byte> stack);

  unsigned number() const { return number_; }
  cpu::Hart& hart() { return hart_; }
  const cpu::Hart& hart() const { return hart_; }
  bool in_machine_mode() const { return hart_.privilege() == cpu::Privilege::machine; }
  bool asleep() const { return state_ == State::asleep; }

  CallFrame call_frame() const;
  /// Whether it is asleep until a time, however far off.
  bool awaits_timer() const { return asleep() && next_timer(true) != sim::never; }
  /// The same, except in a trap from user mode, where it is that of the interrupted program.
  CallFrame program_frame() const {
    return in_machine_mode() && trapped_from_.stack_pointer != 0 ? trapped_from_ : call_frame();
  }

  /// The hart's own time, which is not before the machine's.
  sim::Time time() const;

  std::uint64_t busy_cycles() const { return hart_.cycle() - slept_cycles_; }
  std::uint64_t communicating_cycles() const;

  /// Waits for the machine to catch up with the hart's clock.
  void catch_up();
  /// The same, unless it did so fewer than `age` cycles ago.
  void observe_if_older(sim::Cycle age);
  /// The same, unless the hart has long been polling in vain.
  void observe() override;

  /// Wakes the hart, if it is asleep and now has a reason to wake.
  void conditions_raised();
  void ring_doorbell();
  /// From the hart's own fiber: never runs again.
  void halt();
  /// Tells the observers what they have yet to hear, as the run ends at `cycle`.
  void stop_meter(sim::Cycle cycle);

  /// The registers of which each hart has its own.
  std::uint64_t read_register(std::uint32_t offset);
  void write_register(std::uint32_t offset, std::uint64_t value);

 private:
  enum class State : std::uint8_t { running, asleep, waking };
  enum Signal : std::uint8_t { resume, timer, failure };

  cpu::Region region_at(cpu::Address address) override;
  void make_private(cpu::Address address) override;
  bool read_device(cpu::Address address, unsigned bytes, std::uint64_t& value) override;
  bool write_device(cpu::Address address, unsigned bytes, std::uint64_t value) override;
  void deadline_passed() override;
  void interrupts_unmasked() override;
  void sleep() override;
  void trap_taken(std::uint64_t cause) override;
  void trap_returned() override;

  void prefetch(std::uint64_t signal) override;
  void handle(std::uint64_t signal) override;
  void run();
  void suspend();
  /// Shows the hart its interrupt lines and its next deadline.
  void begin_stretch();
  /// Sets `fails_at_`, and returns when that failure of the node ends.
  sim::Time find_next_failure(sim::Cycle from);
  void sit_out_failure();
  std::uint64_t conditions(sim::Cycle cycle) const;
  std::uint64_t interrupt_lines(sim::Cycle cycle) const;
  bool has_reason_to_wake(sim::Cycle cycle) const;
  /// The next cycle at which the timer or the alarm could interrupt or, if `asleep`, wake the hart.
  sim::Cycle next_timer(bool asleep) const;
  void count_communication(bool begins);
  /// Tells the meter what the hart does from `delay` cycles on.
  void show_activity(sim::Cycle delay = 0);
  void set_deadline();

  Node& node_;
  std::uint8_t number_;
  State state_ = State::running;
  bool doorbell_ = false;
  bool in_interrupt_ = false;
  std::uint32_t communication_depth_ = 0;
  std::uint64_t wake_mask_ = 0, interrupt_mask_ = 0;
  sim::Cycle alarm_ = sim::never, timer_compare_ = sim::never;
  sim::Cycle fails_at_ = sim::never;
  sim::Time timer_event_ = sim::never;  ///< The earliest `timer` signal that is in the queue.
  std::unique_ptr<HartMeter> meter_;    ///< Only while the run has observers.
  sim::Cycle observed_at_ = 0, stretch_end_ = 0;
  PollPacer pacer_;
  std::uint64_t slept_cycles_ = 0;
  std::uint64_t communicating_cycles_ = 0, communicating_since_ = 0;
  CallFrame trapped_from_;
  cpu::Hart hart_;
  sim::Fiber fiber_;  // Last, since ending it lets the hart run to a stop.
};

}  // namespace weft::node
