// The shuffle-exchange network (Stone, 1971).
#pragma once

#include "network/topology/topology.hpp"

namespace weft::network {

class ShuffleExchange final : public Topology {
 public:
  static constexpr PortId exchange = 0;  ///< Flips bit 0. Two-way.
  static constexpr PortId shuffle = 1;   ///< Rotates left. One-way; unwired where it would loop.

  explicit ShuffleExchange(std::uint32_t count);

  std::uint32_t bits() const { return bits_; }
  /// Rotates left, by at most `bits()`.
  NodeId rotated(NodeId node, std::uint32_t steps) const {
    return ((node << steps) | (node >> (bits_ - steps))) & (nodes() - 1);
  }

  struct Way {
    std::uint32_t shuffles, hops;
  };
  /// The shortest way that has at most `most_shuffles`, which is at least `bits() - 1`.
  Way way(NodeId from, NodeId to, std::uint32_t most_shuffles) const;

  /// Destination tags take the shorter paths, but need a class of channel for each bit.
  std::string_view default_routing() const override {
    return bits_ <= 8 ? "destination-tag" : "necklace";
  }
  std::optional<std::uint32_t> distance(RouterId from, NodeId to) const override {
    return way(from, to, 2 * bits_).hops;
  }
  Point position(RouterId router) const override { return {1.0 * router, 0}; }

 private:
  std::uint32_t bits_;
};

}  // namespace weft::network
