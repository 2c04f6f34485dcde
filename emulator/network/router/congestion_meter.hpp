// Measures for how much of a run packets have been held up by other traffic. That is the only
// time in which trains can be far wrong.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "network/router/timing.hpp"
#include "network/topology/topology.hpp"

namespace weft::network {

class CongestionMeter {
 public:
  /// What has been measured at one node, of the packets that it has received.
  struct Reading {
    Cycle congested = 0;
    Cycle weighted_size_classes = 0;  ///< Summed over those cycles.
    Cycle last_delivery = 0, last_refusal = 0;
    NodeId last_source = 0;

    /// About how many packets the messages that were held up had.
    std::uint64_t message_packets() const {
      return std::uint64_t{1} << (2 * weighted_size_classes + congested) / (2 * congested);
    }
  };

  struct Delivery {
    NodeId source, node;
    Cycle injected, end;
    Cycle length;  ///< From its head to its tail, on a free path.
    Cycle delay;   ///< How much sooner it would have ended there.
    unsigned size_class;
  };

  class Listener {
   public:
    virtual void congestion_grew(const Reading& reading, Cycle now) = 0;

   protected:
    ~Listener() = default;
  };

  CongestionMeter(NodeId first_node, std::uint32_t nodes, Listener& listener)
      : first_node_(first_node), readings_(nodes), listener_(listener) {}

  void note_refusal(NodeId node, Cycle now) { at(node).last_refusal = now; }

  void note(const Delivery& delivery) {
    Reading& reading = at(delivery.node);
    // Packets that are under way together wait together, so that time counts once.
    Cycle gap = delivery.end - std::min(delivery.end, reading.last_delivery);
    reading.last_delivery += gap;
    // A lone stream loses nothing while it comes at full speed, or faster than the node takes it,
    // however long its packets have queued.
    if (std::exchange(reading.last_source, delivery.source) == delivery.source)
      gap -= reading.last_refusal > delivery.injected ? gap : std::min(gap, delivery.length);
    const Cycle counted = std::min(delivery.delay, gap);
    if (counted == 0) return;
    reading.congested += counted;
    reading.weighted_size_classes += counted * delivery.size_class;
    listener_.congestion_grew(reading, delivery.end);
  }

 private:
  Reading& at(NodeId node) { return readings_[node - first_node_]; }

  NodeId first_node_;
  std::vector<Reading> readings_;
  Listener& listener_;
};

}  // namespace weft::network
