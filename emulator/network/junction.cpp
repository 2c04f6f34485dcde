#include "network/junction.hpp"

#include <algorithm>

namespace weft::network {

void Junction::attach(NodeId node, Endpoint& endpoint) {
  sockets_.erase(node);
  Socket& socket = sockets_.try_emplace(node, endpoint).first->second;
  near_.attach(node, socket);
  far_.attach(node, socket);
}

void Junction::send(NodeId node, const Packet& packet) {
  const NodeId target = packet.destination.number;
  const bool is_far = packet.destination.kind == Destination::Kind::node && target != node &&
                      std::ranges::none_of(neighbours_.ports(node), [&](const Channel& channel) {
                        return channel.router == target;
                      });
  (is_far ? far_ : near_).send(node, packet);
}

void Junction::resume(NodeId node, Lane lane) {
  sockets_.at(node).reopen(lane);
  near_.resume(node, lane);
  far_.resume(node, lane);
}

Statistics Junction::statistics() const {
  Statistics both = near_.statistics();
  both.add_rail(far_.statistics());
  return both;
}

void Junction::find_waiters(std::vector<Waiter>& waiters) const { near_.find_waiters(waiters); }

bool Junction::Socket::admit(const Packet& packet) {
  bool& closed = closed_[static_cast<unsigned>(packet.lane)];
  closed = closed || !endpoint_.admit(packet);
  return !closed;
}

}  // namespace weft::network
