// What a network measures.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "network/topology/topology.hpp"
#include "sim/time.hpp"

namespace weft::network {

/// Counts of whole numbers: exact below 2,048, and to one part in 1,024 above.
class Histogram {
 public:
  struct Bin {
    std::uint64_t least, count;
  };

  void add(std::uint64_t value, std::uint64_t times = 1);
  void merge(const Histogram& other);

  std::uint64_t count() const { return count_; }
  std::uint64_t most() const { return most_; }
  /// These are 0 while it is empty.
  double mean() const;
  std::uint64_t percentile(double percent) const;
  /// The bins that are not empty, in order.
  std::vector<Bin> bins() const;

  bool operator==(const Histogram&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(counts_, count_, sum_, most_);
  }

 private:
  std::vector<std::uint64_t> counts_;
  std::uint64_t count_ = 0, sum_ = 0, most_ = 0;
};

/// The traffic of the channel that leaves `port` of `router`.
struct ChannelCount {
  RouterId router;
  PortId port;
  std::uint64_t flits;

  auto operator<=>(const ChannelCount&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(router, port, flits);
  }
};

/// A packet that never arrived.
struct Drop {
  sim::Time time;  ///< When it was sent.
  NodeId source, target;

  auto operator<=>(const Drop&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(time, source, target);
  }
};

struct Statistics {
  /// Of delivered packets. Each copy of a multicast counts, and each leg under software switching.
  std::uint64_t packets = 0, flits = 0, hops = 0;
  std::uint64_t packets_by_flit = 0;  ///< Those that the train model left to the flit model.
  std::uint64_t discards = 0, deflections = 0;
  Histogram latency;                   ///< Cycles from Network::send to delivery.
  std::vector<ChannelCount> channels;  ///< Those that were used, in order.

  /// Packets that were lost by chance, that met a failure, and that had a bit flipped.
  std::uint64_t lost = 0, cut_off = 0, corrupted = 0;
  std::optional<Drop> first_drop;

  std::uint64_t dropped() const { return lost + cut_off; }
  void note(const Drop& drop) { first_drop = first_drop && *first_drop < drop ? first_drop : drop; }
  void merge(const Statistics& other);
  /// Adds the counts of another network, whose channels and cycles are not this one's.
  void add_rail(const Statistics& other);
  bool operator==(const Statistics&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(packets, packets_by_flit, flits, hops, discards, deflections, latency, channels, lost,
            cut_off, corrupted, first_drop);
  }
};

/// One use of a channel, for time-space diagrams.
struct Crossing {
  enum class Cargo : std::uint8_t { head, body, packet, probe, acknowledgement };

  RouterId router;
  PortId port;  ///< Past the router's own ports come the ejection and the injection channel.
  Cargo cargo;
  sim::Cycle begin, end;
};

}  // namespace weft::network
