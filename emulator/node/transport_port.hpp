// The registers that serve the transport software: its settings, its counts, and the notice that it
// has given up on a peer. They tell it nothing of the network or of other nodes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cpu/bus.hpp"
#include "isa/transport.h"
#include "sim/time.hpp"

namespace weft::node {

class Node;
class Processor;

class TransportPort {
 public:
  static bool has_register(std::uint32_t offset);

  std::uint64_t read(const Node& node, std::uint32_t offset) const;
  void write(Node& node, Processor& by, std::uint32_t offset, std::uint64_t value);

  /// All 0 if no transport runs.
  weft_transport_counts counts(const Node& node) const;
  /// If it gave up on a peer after the node's program had ended, a line that says so.
  std::optional<std::string> complaint(const Node& node) const;

 private:
  static constexpr std::uint32_t nobody = ~0U;

  cpu::Address counts_ = 0;
  std::uint32_t abandoned_ = nobody;
  sim::Time abandoned_at_ = 0;
};

}  // namespace weft::node
