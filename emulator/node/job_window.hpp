#pragma once

#include <cstdint>
#include <vector>

#include "allocation/subcube.hpp"
#include "network/network.hpp"

namespace weft::node {

/// Shows a job its subcube as if that were the whole machine. It stands between the interfaces and
/// the network, and only the host can set it. A job's nodes in one partition share one.
class JobWindow {
 public:
  /// No two jobs of a run have the same `job`.
  JobWindow(std::uint16_t job, allocation::Subcube place) : job_(job), place_(place) {}

  allocation::Subcube place() const { return place_; }
  /// How many of the job's nodes come before this one of the machine's.
  std::uint32_t nodes_below(network::NodeId physical) const;

  /// Turns the job's numbers, which have been checked, into the machine's. The packet is then good
  /// until the next call.
  void send_out(network::Packet& packet);
  /// Whether a packet is the job's own, and not one that an earlier job left in the network.
  bool owns(const network::Packet& packet) const { return packet.job == job_; }
  /// One of its own packets, in the job's numbers.
  network::Packet seen_inside(network::Packet packet) const;
  void count_arrival() { --under_way_; }

  /// Packets sent less packets received. Summed over the partitions, those in the network.
  std::int64_t packets_under_way() const { return under_way_; }

 private:
  std::uint16_t job_;
  allocation::Subcube place_;
  std::int64_t under_way_ = 0;
  std::vector<network::NodeId> group_;
};

}  // namespace weft::node
