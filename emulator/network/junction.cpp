#include "network/junction.hpp"

#include <algorithm>

namespace weft::network {

void Junction::attach(NodeId node, Endpoint& endpoint) {
  near_.attach(node, endpoint);
  far_.attach(node, endpoint);
}

void Junction::send(NodeId node, const Packet& packet) {
  const NodeId target = packet.destination.number;
  const bool is_far = packet.destination.kind == Destination::Kind::node && target != node &&
                      std::ranges::none_of(neighbours_.ports(node), [&](const Channel& channel) {
                        return channel.router == target;
                      });
  Packet single = packet;
  single.message_packets = 1;  // It takes no trains, since the two may differ in their pace.
  (is_far ? far_ : near_).send(node, single);
}

void Junction::resume(NodeId node, Lane lane) {
  near_.resume(node, lane);
  far_.resume(node, lane);
}

Statistics Junction::statistics() const {
  Statistics both = near_.statistics();
  both.add_rail(far_.statistics());
  return both;
}

void Junction::find_waiters(std::vector<Waiter>& waiters) const { near_.find_waiters(waiters); }

}  // namespace weft::network
