#include "node/processor.hpp"

#include <algorithm>
#include <utility>

#include "isa/privileged.hpp"
#include "node/misuse.hpp"
#include "node/node.hpp"

namespace weft::node {
namespace {

constexpr std::uint64_t timer_line = 1 << isa::interrupt_line::timer;
constexpr std::uint64_t external_line = 1 << isa::interrupt_line::external;
constexpr std::uint64_t external_interrupt_cause =
    isa::cause::interrupt | isa::interrupt_line::external;
constexpr unsigned first_argument_register = 10;
/// However long a stretch, it looks this often whether the run has been halted. A hart can touch a
/// new page of the host's memory every few cycles.
constexpr sim::Cycle halt_check_cycles = 1 << 15;

}  // namespace

Processor::Processor(Node& node, unsigned number, cpu::Address entry, std::span<std::byte> stack)
    : node_(node),
      number_(static_cast<std::uint8_t>(number)),
      hart_(*node.backplane().engine, *this, number, entry,
            node.memory().image().coprocessor_entry.has_value()),
      fiber_(stack, [this] { run(); }) {
  const BootImage& image = node.memory().image();
  hart_.set_reg(isa::stack_pointer, image.stack_pointer);
  for (unsigned index = 0; index < image.arguments.size(); ++index) {
    hart_.set_reg(first_argument_register + index, image.arguments[index]);
  }
  hart_.set_cycle(slept_cycles_ = node.clock().cycle_from(node.now()));
  node_.post(time(), *this, resume);
  for (const network::Failure& outage : node.backplane().rails.front().fabric.config().failures) {
    if (!outage.stops_node(node.physical_id())) continue;
    find_next_failure(0);
    if (outage.until == sim::never) node_.post(std::max(outage.at, node.now()), *this, failure);
  }
}

sim::Time Processor::time() const { return node_.clock().time_of(hart_.cycle()); }

CallFrame Processor::call_frame() const {
  return {hart_.pc(), hart_.reg(isa::return_address), hart_.reg(isa::stack_pointer),
          hart_.reg(isa::frame_pointer)};
}

void Processor::run() {
  if (const auto& observers = node_.backplane().observers; !observers.empty())
    meter_ = std::make_unique<HartMeter>(observers, HartId{node_.id(), number_});
  show_activity();
  if (number_ == 0) node_.memory().load();  // Only now, so that it is still in the host's cache.
  begin_stretch();
  Probe* probe = node_.backplane().probe;
  const auto trap = probe != nullptr ? probe->run(node_, *this) : hart_.run();
  if (trap && !fiber_.finishing()) node_.service_port().report_trap(*this, *trap);
  halt();
}

void Processor::halt() {
  stop_meter(hart_.cycle());
  while (!fiber_.finishing()) suspend();
}

void Processor::suspend() {
  if (!fiber_.finishing()) fiber_.suspend();
  if (!fiber_.finishing()) return;
  meter_.reset();  // Its observers may be gone.
  hart_.stop();
}

void Processor::prefetch(std::uint64_t signal) {
  if (signal != resume) return;
  fiber_.prefetch();
  node_.prefetch();
  hart_.prefetch();
}

void Processor::handle(std::uint64_t signal) {
  if (signal == resume) {
    if (node_.backplane().partition.prefetches()) hart_.sample_footprint();
    return fiber_.resume();
  }
  if (signal == failure) return node_.service_port().report_failure();
  if (timer_event_ == node_.now()) timer_event_ = sim::never;
  if (asleep()) fiber_.resume();
}

void Processor::observe() {
  observe_if_older(pacer_.allowed_age(hart_.cycle(), node_.config().quantum));
}

// A message takes several traps in a row. Were each return to wait for the machine, the node would
// leave the host's caches between them. An interrupt is no later than a busy node's quantum allows.
void Processor::interrupts_unmasked() { observe_if_older(node_.busy_quantum()); }

void Processor::observe_if_older(sim::Cycle age) {
  return hart_.cycle() - observed_at_ < age ? begin_stretch() : catch_up();
}

void Processor::catch_up() {
  if (fiber_.finishing()) return;
  const sim::Time own_time = time();
  if (!node_.backplane().partition.try_advance(own_time)) {
    node_.post(own_time, *this, resume);
    suspend();
  }
  observed_at_ = hart_.cycle();
  begin_stretch();
}

void Processor::deadline_passed() {
  if (meter_) meter_->sample(hart_.pc(), busy_cycles());
  // A stop before the stretch's end shows the hart nothing, so it cannot change the run.
  const bool goes_on = hart_.cycle() < stretch_end_ && !node_.backplane().partition.is_halted();
  return goes_on ? set_deadline() : catch_up();
}

void Processor::sleep() {
  // The machine need not catch up first: whatever it does meanwhile wakes the hart at its own
  // clock.
  const sim::Cycle fell_asleep = hart_.cycle();
  bool caught_up = false;
  state_ = State::asleep;
  pacer_.reset();
  show_activity();
  while (asleep() && !fiber_.finishing() && !has_reason_to_wake(hart_.cycle())) {
    const sim::Cycle due = next_timer(true);
    // A timer beyond the end of emulated time never fires.
    if (due != sim::never &&
        due < node_.clock().cycle_at(std::min(timer_event_, sim::end_of_time))) {
      timer_event_ = node_.clock().time_of(due);
      node_.post(timer_event_, *this, timer);
    }
    suspend();
    const sim::Cycle now = node_.clock().cycle_from(node_.now());
    caught_up = !asleep();
    if (caught_up || has_reason_to_wake(now)) hart_.set_cycle(std::max(fell_asleep, now));
  }
  state_ = State::running;
  slept_cycles_ += hart_.cycle() - fell_asleep;
  show_activity();
  if (caught_up) {
    observed_at_ = hart_.cycle();
    begin_stretch();
  } else {
    catch_up();
  }
  if ((wake_mask_ & WEFT_ON_DOORBELL) != 0) doorbell_ = false;
}

void Processor::conditions_raised() {
  pacer_.reset();
  if (!asleep() || !has_reason_to_wake(hart_.cycle())) return;
  state_ = State::waking;
  const sim::Cycle cycle = std::max(hart_.cycle(), node_.clock().cycle_from(node_.now()));
  node_.post(node_.clock().time_of(cycle), *this, resume);
}

void Processor::ring_doorbell() {
  doorbell_ = true;
  conditions_raised();
}

void Processor::begin_stretch() {
  while (hart_.cycle() >= fails_at_) [[unlikely]] sit_out_failure();
  const sim::Cycle cycle = hart_.cycle();
  hart_.set_interrupt_lines(interrupt_lines(cycle));
  // Stretches end on one grid for the whole machine, so computing harts become runnable together.
  const std::uint64_t quantum = node_.quantum(interrupt_mask_);
  stretch_end_ = std::min({(cycle / quantum + 1) * quantum, next_timer(false), fails_at_});
  set_deadline();
}

void Processor::set_deadline() {
  sim::Cycle deadline = std::min(stretch_end_, hart_.cycle() + halt_check_cycles);
  if (meter_) deadline = std::min(deadline, slept_cycles_ + meter_->next_sample());
  hart_.set_deadline(deadline);
}

void Processor::show_activity(sim::Cycle delay) {
  if (!meter_) return;
  meter_->show(asleep()                   ? Activity::waiting
               : in_interrupt_            ? Activity::interrupt
               : communication_depth_ > 0 ? Activity::communicating
                                          : Activity::computing,
               hart_.cycle() + delay);
}

void Processor::stop_meter(sim::Cycle cycle) {
  if (!meter_) return;
  meter_->sample(hart_.pc(), busy_cycles());
  meter_->show(Activity::waiting, std::min(cycle, hart_.cycle()));
  meter_.reset();
}

std::uint64_t Processor::conditions(sim::Cycle cycle) const {
  return node_.conditions() | (doorbell_ ? WEFT_ON_DOORBELL : 0) |
         (cycle >= alarm_ ? WEFT_ON_ALARM : 0);
}

std::uint64_t Processor::interrupt_lines(sim::Cycle cycle) const {
  return (cycle >= timer_compare_ ? timer_line : 0) |
         ((conditions(cycle) & interrupt_mask_) != 0 ? external_line : 0);
}

bool Processor::has_reason_to_wake(sim::Cycle cycle) const {
  return (conditions(cycle) & wake_mask_) != 0 ||
         (interrupt_lines(cycle) & hart_.enabled_interrupts()) != 0;
}

sim::Cycle Processor::next_timer(bool asleep) const {
  const std::uint64_t watched = interrupt_mask_ | (asleep ? wake_mask_ : 0);
  const bool timer_counts = !asleep || (hart_.enabled_interrupts() & timer_line) != 0;
  const auto ahead = [this](bool counts, sim::Cycle due) {
    return counts && due > hart_.cycle() ? due : sim::never;
  };
  return std::min(ahead(timer_counts, timer_compare_),
                  ahead((watched & WEFT_ON_ALARM) != 0, alarm_));
}

std::uint64_t Processor::read_register(std::uint32_t offset) {
  switch (offset) {
    case WEFT_CONDITIONS:
      observe();
      return conditions(hart_.cycle());
    case WEFT_SEEN_CONDITIONS:
      return conditions(observed_at_);
    case WEFT_WAKE_MASK:
      return wake_mask_;
    case WEFT_ALARM:
      return alarm_;
    case WEFT_INTERRUPT_MASK:
      return interrupt_mask_;
    case WEFT_TIMER_COMPARE:
      return timer_compare_;
    default:
      throw no_such_register();
  }
}

void Processor::write_register(std::uint32_t offset, std::uint64_t value) {
  switch (offset) {
    case WEFT_WAKE_MASK:
      wake_mask_ = value;
      return;
    case WEFT_ACTIVITY:
      count_communication(value != 0);
      return show_activity();
    case WEFT_DOORBELL:
      return value == number_ ? ring_doorbell() : node_.ring_doorbell(*this, value);
    case WEFT_ALARM:
      alarm_ = value;
      if ((interrupt_mask_ & WEFT_ON_ALARM) == 0) return;
      break;
    case WEFT_INTERRUPT_MASK:
      interrupt_mask_ = value;
      break;
    case WEFT_TIMER_COMPARE:
      timer_compare_ = value;
      break;
    default:
      throw no_such_register();
  }
  begin_stretch();
}

void Processor::count_communication(bool begins) {
  if (begins) {
    if (communication_depth_++ == 0) communicating_since_ = busy_cycles();
  } else if (communication_depth_ > 0 && --communication_depth_ == 0) {
    communicating_cycles_ += busy_cycles() - communicating_since_;
  }
}

std::uint64_t Processor::communicating_cycles() const {
  return communicating_cycles_ +
         (communication_depth_ > 0 ? busy_cycles() - communicating_since_ : 0);
}

void Processor::trap_taken(std::uint64_t cause) {
  if (!in_machine_mode()) trapped_from_ = call_frame();
  if (cause != external_interrupt_cause || in_interrupt_) return;
  in_interrupt_ = true;
  count_communication(true);
  show_activity();
}

void Processor::trap_returned() {
  if (!std::exchange(in_interrupt_, false)) return;
  count_communication(false);
  show_activity(node_.config().cycles.trap);
  if (communication_depth_ == 0)
    communicating_cycles_ += node_.config().cycles.trap;  // The `mret`.
}

cpu::Region Processor::region_at(cpu::Address address) { return node_.memory().region_at(address); }

void Processor::make_private(cpu::Address address) { node_.make_private(address, 1); }

bool Processor::read_device(cpu::Address address, unsigned bytes, std::uint64_t& value) {
  if (hart_.read_port(address, bytes, value)) return true;
  return node_.read_device(*this, address, bytes, value);
}

bool Processor::write_device(cpu::Address address, unsigned bytes, std::uint64_t value) {
  if (hart_.write_port(address, bytes, value)) return true;
  if (address != WEFT_DEVICE_BASE + WEFT_ACTIVITY) pacer_.reset();
  return node_.write_device(*this, address, bytes, value);
}

}  // namespace weft::node
