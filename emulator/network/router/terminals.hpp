// Where one partition's nodes meet the network: it counts their injection queues, and is the only
// part that calls their endpoints.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "network/router/calendar.hpp"
#include "sim/prefetch.hpp"

namespace weft::network {

class Terminals {
 public:
  /// One lane of one node.
  struct Gate {
    WaitList refused;          ///< Packets that wait for Network::resume.
    std::uint32_t queued = 0;  ///< Packets that have yet to be injected.
    std::uint32_t copies = 0;  ///< Copies of its multicasts that have yet to be delivered.
    std::uint32_t most_copies = 0;
    bool wants_room = false;
    bool closed = false;  ///< The endpoint has refused a packet.
  };

  Terminals(const Fabric& fabric, unsigned rail, const RouterTable& routers, Calendar& calendar,
            ParcelPool& parcels, Statistics& statistics);

  void attach(NodeId node, Endpoint& endpoint) { at(node).endpoint = &endpoint; }
  Gate& gate(NodeId node, Lane lane) { return at(node).gates[static_cast<unsigned>(lane)]; }

  bool can_send(NodeId node, Lane lane);
  /// A parcel with all but its route filled in.
  Parcel& wrap(NodeId node, const Packet& packet);
  /// Notes that the gate may have room again, for `offer_room` to pass on.
  void check_room(NodeId node, Lane lane) {
    if (gate(node, lane).wants_room) roomy_.push_back({node, lane});
  }
  void offer_room() {
    if (!roomy_.empty()) offer_noted_room();
  }

  bool admit(NodeId node, const Parcel& parcel);
  /// The caller keeps the parcel.
  void deliver(NodeId node, const Parcel& parcel);
  /// Gives the parcels back.
  void deliver(const std::vector<Agenda::Delivery>& deliveries);
  /// Asks the host's caches for what an offer or a delivery will need.
  void prefetch(NodeId node, const Parcel& parcel) {
    sim::prefetch(&parcel, sizeof parcel);
    sim::prefetch(at(node).endpoint, 512);
  }

 private:
  struct Terminal {
    Endpoint* endpoint = nullptr;
    std::uint32_t sent = 0;
    std::array<Gate, lanes> gates;
  };

  Terminal& at(NodeId node) { return terminals_[node - first_node_]; }
  bool has_room(const Gate& gate) const {
    return gate.queued < queue_packets_ && gate.copies <= gate.most_copies;
  }

  void offer_noted_room();
  /// Loses or corrupts the parcel, if chance has it so.
  void expose(Parcel& parcel);

  const Config& config_;
  bool is_lossy_;
  Calendar& calendar_;
  ParcelPool& parcels_;
  Statistics& statistics_;
  std::uint64_t seed_;
  NodeId first_node_;
  std::uint64_t queue_packets_;
  std::vector<Terminal> terminals_;
  std::vector<std::pair<NodeId, Lane>> roomy_;
};

}  // namespace weft::network
