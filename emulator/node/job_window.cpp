#include "node/job_window.hpp"

#include <bit>

namespace weft::node {

using Kind = network::Destination::Kind;

std::uint32_t JobWindow::nodes_below(network::NodeId physical) const {
  std::uint32_t count = 0;
  for (std::uint32_t step = place_.size(); step != 0 && count < place_.size(); step /= 2) {
    if (place_.node(count + step - 1) < physical) count += step;
  }
  return count;
}

void JobWindow::send_out(network::Packet& packet) {
  auto& [kind, number] = packet.destination;
  packet.job = job_;
  packet.source = place_.node(packet.source);
  if (kind == Kind::node || kind == Kind::link) {
    // A hypercube's link d crosses direction d.
    number =
        kind == Kind::node
            ? place_.node(number)
            : static_cast<std::uint32_t>(std::countr_zero(place_.node(1U << number) ^ place_.base));
    ++under_way_;
    return;
  }
  group_.clear();
  if (kind == Kind::broadcast) {
    group_ = place_.nodes();
    std::erase(group_, packet.source);
  } else {
    for (const network::NodeId member : packet.group) group_.push_back(place_.node(member));
  }
  kind = Kind::group;
  packet.group = group_;
  under_way_ += std::ssize(group_);
}

network::Packet JobWindow::seen_inside(network::Packet packet) const {
  auto& [kind, number] = packet.destination;
  packet.source = place_.index_of(packet.source);
  if (kind == Kind::node) number = place_.index_of(number);
  if (kind == Kind::link)
    number = static_cast<std::uint32_t>(std::countr_zero(place_.index_of(1U << number)));
  return packet;
}

}  // namespace weft::node
