#include "node/transport_port.hpp"

#include <fmt/format.h>

#include <vector>

#include "network/faults/outages.hpp"
#include "node/misuse.hpp"
#include "node/node.hpp"

namespace weft::node {
namespace {

/// Why the transport has no path to `destination` now, or nothing if it has one.
std::optional<std::string> obstacle(const Node& node, std::uint64_t destination, sim::Time time) {
  const std::vector<Rail>& rails = node.backplane().rails;
  const NodeId self = node.physical_id();
  const auto number = static_cast<std::uint32_t>(destination & WEFT_NUMBER_MASK);
  const bool by_link = (destination & WEFT_KIND_MASK) == WEFT_TO_LINK;
  const auto links = rails.front().fabric.topology().ports(self);
  if (number >= (by_link ? links.size() : node.backplane().nodes))
    throw Misuse(fmt::format("{:#x} is not a peer", destination));
  const NodeId peer = by_link ? links[number].router : node.backplane().physical(number);
  const bool has_one_path = by_link || node.config().transport.kind == WEFT_TCP;

  std::vector<std::string> causes;
  for (std::size_t rail = 0; rail < (has_one_path ? 1 : rails.size()); ++rail) {
    const network::Fabric& fabric = rails[rail].fabric;
    const network::Outages* outages = fabric.outages();
    const std::uint32_t epoch = outages != nullptr ? outages->epoch_at(time) : 0;
    if (fabric.config().loss == 1 || fabric.config().corruption == 1) {
      causes.push_back(fmt::format("rail {} spoils every packet", rail));
    } else if (outages == nullptr ||
               (outages->reaches(epoch, self, peer) && outages->reaches(epoch, peer, self) &&
                !(by_link && outages->is_cut(epoch, self, number)))) {
      return {};
    }
    for (const network::Failure& failure : fabric.config().failures) {
      if (failure.holds_at(time) && failure.rail == rail) causes.push_back(failure.describe());
    }
  }
  return fmt::format("node {} cannot reach node {}: {}", self, peer, fmt::join(causes, "; "));
}

}  // namespace

bool TransportPort::has_register(std::uint32_t offset) {
  return offset >= WEFT_TRANSPORT && offset <= WEFT_SILENT_PEER;
}

std::uint64_t TransportPort::read(const Node& node, std::uint32_t offset) const {
  const TransportConfig& config = node.config().transport;
  switch (offset) {
    case WEFT_TRANSPORT:
      return config.kind;
    case WEFT_STREAMS:
      return config.streams;
    case WEFT_LEAST_TIMEOUT:
      return node.clock().cycle_from(config.least_timeout.value_or(0));
    case WEFT_RETRIES:
      return config.retries;
    case WEFT_PATH_RETRIES:
      return config.path_retries;
    case WEFT_REMEDIES:
      return (config.split_fast_retransmit ? WEFT_SPLIT_FAST_RETRANSMIT : 0) |
             (config.per_path_growth ? WEFT_PER_PATH_GROWTH : 0) |
             (config.delayed_gap_acks ? WEFT_DELAYED_GAP_ACKS : 0);
    case WEFT_SILENT_PEER:
      return gives_up_ ? 1 : 0;
    default:
      throw no_such_register();
  }
}

void TransportPort::write(Node& node, Processor& by, std::uint32_t offset, std::uint64_t value) {
  if (offset == WEFT_TRANSPORT_COUNTS) {
    node.check_range("the transport's counts are", value, sizeof(weft_transport_counts));
    counts_ = value;
    return;
  }
  if (offset != WEFT_SILENT_PEER) throw no_such_register();
  const std::optional<std::string> why = obstacle(node, value, by.time());
  gives_up_ = why.has_value();
  if (!gives_up_) return;
  // Once the program has ended, it may be only the last acknowledgement that is missing.
  if (node.service_port().exited()) {
    abandoned_ = static_cast<std::uint32_t>(value);
  } else {
    node.service_port().report_cut_off(by, *why);
  }
}

weft_transport_counts TransportPort::counts(const Node& node) const {
  weft_transport_counts counts{};
  if (counts_ != 0) node.memory().read(counts_, std::as_writable_bytes(std::span(&counts, 1)));
  return counts;
}

std::optional<std::string> TransportPort::complaint(const Node& node) const {
  return abandoned_ == nobody ? std::nullopt : obstacle(node, abandoned_, node.last_activity());
}

}  // namespace weft::node
