#pragma once

#include <cstdint>
#include <vector>

#include "cpu/hart.hpp"
#include "network/fabric.hpp"
#include "network/network.hpp"
#include "node/config.hpp"
#include "node/interfaces/designs.hpp"
#include "node/observer.hpp"
#include "sim/partition.hpp"

namespace weft::node {

/// One network, as the nodes of one partition are plugged into it.
struct Rail {
  const network::Fabric& fabric;
  network::Network& network;
};

/// What all the nodes of one partition share.
struct Backplane {
  const Config& config;
  const Design& design;
  sim::Clock clock;
  std::uint32_t nodes;  ///< In the whole machine.
  std::uint64_t seed;
  sim::Partition& partition;
  cpu::Engine& engine;
  std::vector<Rail> rails;
  std::vector<Observer*> observers = {};
  /// Shared hardware, which lives in partition 0.
  sim::MailboxId host_service, control_network;
};

}  // namespace weft::node
