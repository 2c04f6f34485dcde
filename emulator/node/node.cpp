#include "node/node.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "node/misuse.hpp"
#include "sim/prefetch.hpp"
#include "sim/random.hpp"

namespace weft::node {
namespace {

constexpr std::uint32_t page_of(std::uint32_t offset) {
  return offset % WEFT_MACHINE_BLOCK / WEFT_DEVICE_PAGE;
}

/// The offset that the same register has in interface 0.
constexpr std::uint32_t in_first_interface(std::uint32_t offset) {
  return offset - (page_of(offset) - 1) * WEFT_DEVICE_PAGE;
}

}  // namespace

Node::Node(const Backplane& backplane, NodeId id, const BootImage& image, std::byte* storage,
           const std::array<std::span<std::byte>, 2>& stacks)
    : backplane_(backplane),
      id_(id),
      physical_id_(backplane.physical(id)),
      sender_(sim::Sender::node(physical_id_)),
      memory_(image, storage),
      cpu_(*this, 0, image.entry, stacks[0]) {
  if (image.coprocessor_entry) {
    coprocessor_ = std::make_unique<Processor>(*this, 1, *image.coprocessor_entry, stacks[1]);
  }
  for (unsigned rail = 0; rail < backplane.rails.size(); ++rail) {
    interfaces_[rail] = backplane.design.make(*this, rail);
  }
}

std::uint64_t Node::messages() const {
  std::uint64_t total = 0;
  for (const auto& interface : interfaces_) total += interface ? interface->messages() : 0;
  return total;
}

Gauges Node::gauges() const {
  Gauges all;
  for (std::size_t rail = 0; rail < backplane_.rails.size(); ++rail) {
    for (Gauge& gauge : interfaces_[rail]->gauges()) {
      if (backplane_.rails.size() > 1) gauge.name += fmt::format(" on interface {}", rail);
      all.push_back(std::move(gauge));
    }
  }
  return all;
}

sim::Time Node::last_activity() const {
  return std::max({last_traffic_, cpu_.time(), coprocessor_ ? coprocessor_->time() : 0});
}

void Node::prefetch() const {
  sim::prefetch(this, 128);
  sim::prefetch(interfaces_.front().get(), 512);
}

void Node::stop_meters(sim::Time time) {
  cpu_.stop_meter(clock().cycle_from(time));
  if (coprocessor_) coprocessor_->stop_meter(clock().cycle_from(time));
}

sim::Time Node::busy_until() const {
  // A timer with no event to come is due after the end of emulated time.
  if (cpu_.awaits_timer() && last_event_ < now()) return sim::end_of_time;
  return std::max({last_activity(), last_event_});
}

void Node::set_conditions(std::uint64_t bits, bool raised) {
  const std::uint64_t before = conditions_;
  conditions_ = raised ? conditions_ | bits : conditions_ & ~bits;
  if (conditions_ <= before) return;
  cpu_.conditions_raised();
  if (coprocessor_) coprocessor_->conditions_raised();
}

void Node::ring_doorbell(const Processor& by, std::uint64_t hart) {
  if (!coprocessor_ || hart > 1)
    throw Misuse(fmt::format("the doorbell was rung for hart {}, which is not running", hart));
  post(by.time(), doorbell_, hart);
}

void Node::doorbell_arrives(std::uint64_t hart) {
  (hart == 0 ? cpu_ : *coprocessor_).ring_doorbell();
}

bool Node::is_open_to_writes() const {
  return coprocessor_ || std::ranges::any_of(interfaces_, [](const auto& interface) {
           return interface && interface->has_open_window();
         });
}

void Node::check_range(std::string_view user, Address address, std::uint64_t bytes) const {
  if (memory_.contains(address, bytes)) return;
  throw Misuse(fmt::format("{} outside memory: {} bytes at {:#x}, but memory is {:#x} to {:#x}",
                           user, bytes, address, memory_.image().memory_begin,
                           memory_.image().memory_end));
}

void Node::write_memory(Address address, std::span<const std::byte> bytes) {
  cpu_.settle();
  make_private(address, bytes.size());
  memory_.write(address, bytes);
  if (backplane_.probe != nullptr) backplane_.probe->device_wrote(*this, address, bytes.size());
  cpu_.hart().cancel_reservation();
  if (coprocessor_) coprocessor_->hart().cancel_reservation();
}

void Node::make_private(Address address, std::uint64_t bytes) {
  if (!memory_.make_private(address, bytes)) return;
  cpu_.hart().memory_map_changed();
  if (coprocessor_) coprocessor_->hart().memory_map_changed();
}

template <class Access>
bool Node::access_register(const Processor& by, Address address, unsigned bytes, Access access) {
  const Address offset = address - WEFT_DEVICE_BASE;
  if (offset >= WEFT_DEVICE_SIZE) return false;
  try {
    if (bytes != 8) throw Misuse("device registers take only 64-bit accesses");
    if (offset >= WEFT_MACHINE_BLOCK && !by.in_machine_mode()) {
      throw Misuse("a privileged device register was touched from user mode");
    }
    access(static_cast<std::uint32_t>(offset));
    return true;
  } catch (const Misuse& misuse) {
    service_port_.note_misuse(address, misuse.what());
    return false;
  }
}

bool Node::read_device(Processor& by, Address address, unsigned bytes, std::uint64_t& value) {
  value = 0;
  return access_register(by, address, bytes,
                         [&](std::uint32_t offset) { value = read_register(by, offset); }) ||
         is_tohost(address);
}

bool Node::write_device(Processor& by, Address address, unsigned bytes, std::uint64_t value) {
  if (access_register(by, address, bytes,
                      [&](std::uint32_t offset) { write_register(by, offset, value); }))
    return true;
  if (!is_tohost(address)) return false;
  if (address == memory_.image().tohost && value != 0) service_port_.report_tohost(by, value);
  return true;
}

bool Node::is_tohost(Address address) const {
  const std::optional<Address>& tohost = memory_.image().tohost;
  return tohost && address - *tohost < 8;
}

Interface& Node::interface_at(std::uint32_t offset) const {
  if (page_of(offset) > backplane_.rails.size()) throw no_such_register();
  return *interfaces_[page_of(offset) - 1];
}

std::uint64_t Node::features() const {
  const network::Fabric& fabric = backplane_.rails.front().fabric;
  // No transport could make a multicast reliable.
  const bool multicast = fabric.has_multicast() && config().transport.kind == WEFT_NO_TRANSPORT;
  return (multicast ? WEFT_HAS_MULTICAST : 0) |
         (backplane_.design.has_control_network ? WEFT_HAS_CONTROL_NETWORK : 0) |
         (fabric.forwards_in_software() ? WEFT_FORWARDS_IN_SOFTWARE : 0);
}

std::uint64_t Node::read_register(Processor& by, std::uint32_t offset) {
  if (page_of(offset) != 0) return interface_at(offset).read(by, in_first_interface(offset));
  switch (offset) {
    case WEFT_NODE:
      return id_;
    case WEFT_NODES:
      return backplane_.nodes;
    case WEFT_MEMORY_END:
      return memory_.image().memory_end;
    case WEFT_CYCLE_PS:
      return clock().period();
    case WEFT_DESIGN:
      return backplane_.design.code;
    case WEFT_FEATURES:
      return features();
    case WEFT_INTERFACES:
      return backplane_.rails.size();
    case WEFT_SEED:
      return sim::Random(backplane_.seed, "node", id_).next();
    case WEFT_PROTOCOL:
      return config().messaging.protocol;
    case WEFT_EAGER_LIMIT:
      return config().messaging.eager_limit;
    case WEFT_MESSAGE_MEMORY:
      return *config().messaging.memory;
    case WEFT_POSTBOX:
      by.observe();
      return postbox_;
    case WEFT_CONTROL_RESULT:
      return control_port_.read_result(by);
    default:
      return TransportPort::has_register(offset) ? transport_port_.read(*this, offset)
                                                 : by.read_register(offset);
  }
}

void Node::write_register(Processor& by, std::uint32_t offset, std::uint64_t value) {
  if (page_of(offset) != 0)
    return interface_at(offset).write(by, in_first_interface(offset), value);
  switch (offset) {
    case WEFT_POSTBOX:
      postbox_ = value;
      return;
    case WEFT_LEDGER:
      ledger_ = value;
      return;
    case WEFT_CONTROL_VALUE:
      return control_port_.set_value(value);
    case WEFT_CONTROL_START:
      return control_port_.start(by, value);
    case WEFT_SERVICE_CALL:
      return service_port_.call(by, value);
    default:
      return TransportPort::has_register(offset) ? transport_port_.write(*this, by, offset, value)
                                                 : by.write_register(offset, value);
  }
}

}  // namespace weft::node
