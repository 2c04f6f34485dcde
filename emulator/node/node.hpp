#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "node/backplane.hpp"
#include "node/control_network.hpp"
#include "node/interfaces/interface.hpp"
#include "node/memory.hpp"
#include "node/processor.hpp"
#include "node/service_port.hpp"
#include "node/transport_port.hpp"

namespace weft::node {

using network::NodeId;

/// One computer of the machine: memory, one or two processors, and their devices.
class Node {
 public:
  /// `stacks` are for the fibers of the CPU and the coprocessor.
  Node(const Backplane& backplane, NodeId id, const BootImage& image, std::byte* storage,
       const std::array<std::span<std::byte>, 2>& stacks);

  NodeId id() const { return id_; }
  NodeId physical_id() const { return physical_id_; }
  const Backplane& backplane() const { return backplane_; }
  const Config& config() const { return backplane_.config; }
  sim::Clock clock() const { return backplane_.clock; }
  sim::Time now() const { return backplane_.partition.now(); }

  Memory& memory() {
    cpu_.settle();
    return memory_;
  }
  /// It settles nothing, so while the machine runs it is for the node's harts, and for prefetching.
  const Memory& memory() const { return memory_; }
  Processor& cpu() { return cpu_; }
  const Processor& cpu() const { return cpu_; }
  Processor* coprocessor() { return coprocessor_.get(); }
  const Processor* coprocessor() const { return coprocessor_.get(); }
  ServicePort& service_port() { return service_port_; }
  const ServicePort& service_port() const { return service_port_; }
  ControlPort& control_port() { return control_port_; }
  const ControlPort& control_port() const { return control_port_; }
  /// What the software wrote to WEFT_LEDGER, or 0.
  Address ledger() const { return ledger_; }
  /// Those of all its interfaces.
  Gauges gauges() const;
  const TransportPort& transport_port() const { return transport_port_; }
  Interface& first_interface() const { return *interfaces_.front(); }
  /// Messages that the node's software has sent.
  std::uint64_t messages() const;
  /// When a hart last ran or a packet last moved here.
  sim::Time last_activity() const;
  /// After this time it does nothing more, unless a packet or the control network wakes it.
  sim::Time busy_until() const;

  /// Asks the host's caches for what a hart is likely to touch.
  void prefetch() const;

  /// The run has ended at `time`.
  void stop_meters(sim::Time time);

  void post(sim::Time time, sim::Handler& handler, std::uint64_t data = 0) {
    last_event_ = std::max(last_event_, time);
    backplane_.partition.post(sender_, time, handler, data);
  }
  /// Harts take their turns after all else that the node does at the same time, the CPU first.
  /// So the order does not depend on how far ahead each was when it posted its event.
  void post_for_hart(unsigned hart, sim::Time time, sim::Handler& handler, std::uint64_t data) {
    last_event_ = std::max(last_event_, time);
    backplane_.partition.post(sender_, time, handler, data, 1 + hart);
  }
  /// To shared hardware.
  void mail(sim::Time time, sim::MailboxId mailbox, std::span<const std::byte> head,
            std::span<const std::byte> tail = {}) {
    last_event_ = std::max(last_event_, time);
    backplane_.partition.mail(sender_, time, 0, mailbox, head, tail);
  }

  /// The devices' weft_condition bits.
  std::uint64_t conditions() const { return conditions_; }
  void set_conditions(std::uint64_t bits, bool raised);
  void ring_doorbell(const Processor& by, std::uint64_t hart);

  /// An interface has just moved a packet, so an interrupt may well follow soon.
  void note_traffic() { last_traffic_ = now(); }
  bool had_traffic_within(sim::Cycle cycles) const {
    return last_traffic_ != 0 && now() - last_traffic_ < clock().time_of(cycles);
  }
  /// Whether the coprocessor or a DMA engine may write to the program's own data unasked.
  bool is_open_to_writes() const;

  /// Throws a Misuse that names `user` if the range is not all in memory.
  void check_range(std::string_view user, Address address, std::uint64_t bytes) const;
  /// A write by a device, to a range that has been checked.
  void write_memory(Address address, std::span<const std::byte> bytes);
  void make_private(Address address, std::uint64_t bytes);

  bool read_device(Processor& by, Address address, unsigned bytes, std::uint64_t& value);
  bool write_device(Processor& by, Address address, unsigned bytes, std::uint64_t value);

 private:
  /// Runs `access` on the register's offset, and turns a Misuse into an access fault.
  template <class Access>
  bool access_register(const Processor& by, Address address, unsigned bytes, Access access);
  std::uint64_t read_register(Processor& by, std::uint32_t offset);
  void write_register(Processor& by, std::uint32_t offset, std::uint64_t value);
  Interface& interface_at(std::uint32_t offset) const;
  bool is_tohost(Address address) const;
  std::uint64_t features() const;
  void doorbell_arrives(std::uint64_t hart);

  const Backplane& backplane_;
  NodeId id_, physical_id_;
  sim::Sender sender_;
  std::uint64_t conditions_ = 0;
  sim::Time last_traffic_ = 0, last_event_ = 0;
  std::uint64_t postbox_ = 0;
  Address ledger_ = 0;
  Memory memory_;
  sim::MethodHandler<Node, &Node::doorbell_arrives> doorbell_{*this};
  ServicePort service_port_{*this};
  ControlPort control_port_{*this};
  TransportPort transport_port_;
  std::array<std::unique_ptr<Interface>, WEFT_MOST_INTERFACES> interfaces_;
  // Processors come last, so that the devices outlive their fibers.
  std::unique_ptr<Processor> coprocessor_;
  Processor cpu_;
};

}  // namespace weft::node
