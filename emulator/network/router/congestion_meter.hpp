// Measures for how much of a run the train model's traffic has been held up by other traffic. That
// is the only time in which the model can be wrong.
#pragma once

#include <algorithm>
#include <cstdint>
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

    /// About how many packets the messages that were held up had.
    std::uint64_t message_packets() const {
      return std::uint64_t{1} << (2 * weighted_size_classes + congested) / (2 * congested);
    }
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

  /// A tail arrives at `end`, which is `delay` later than on a free path.
  void note_delivery(NodeId node, Cycle injected, Cycle end, Cycle delay, unsigned size_class) {
    Reading& reading = at(node);
    // Packets that are under way together wait together, so that time counts once.
    const Cycle gap = end - std::min(end, reading.last_delivery);
    reading.last_delivery += gap;
    // Where the node itself is the bottleneck, the network's errors do not show.
    if (reading.last_refusal > injected) return;
    const Cycle counted = std::min(delay, gap);
    if (counted == 0) return;
    reading.congested += counted;
    reading.weighted_size_classes += counted * size_class;
    listener_.congestion_grew(reading, end);
  }

 private:
  Reading& at(NodeId node) { return readings_[node - first_node_]; }

  NodeId first_node_;
  std::vector<Reading> readings_;
  Listener& listener_;
};

}  // namespace weft::network
