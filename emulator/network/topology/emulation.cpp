#include "network/topology/emulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <queue>

#include "network/topology/shortest_paths.hpp"
#include "sim/error.hpp"

namespace weft::network {
namespace {

class Emulator {
 public:
  explicit Emulator(const Topology& host)
      : host_(host), paths_(host), load_(host.port_index(host.routers())) {}

  void send(NodeId from, NodeId to) {
    const std::uint32_t distance = paths_.distance(from, to);
    result_.dilation = std::max(result_.dilation, distance);
    constexpr std::uint64_t most_hops = 20'000'000;
    if ((hops_ += distance) > most_hops) {
      throw sim::InputError(fmt::format("emulating on {} takes over {} hops; try fewer nodes",
                                        host_.name(), most_hops));
    }
    enqueue(from, {distance, to});
  }

  /// Moves the messages until all have arrived.
  void run() {
    std::uint64_t steps = 0;
    for (std::vector<std::pair<RouterId, Message>> moved; !queues_.empty(); ++steps) {
      moved.clear();
      for (auto queue = queues_.begin(); queue != queues_.end();) {
        const Waiting first = queue->second.top();
        moved.push_back({first.second, {first.first.first - 1, first.first.second}});
        queue->second.pop();
        queue = queue->second.empty() ? queues_.erase(queue) : std::next(queue);
      }
      for (const auto& [router, message] : moved) enqueue(router, message);
    }
    result_.steps = std::max(result_.steps, steps);
  }

  const Emulation& result() const { return result_; }

 private:
  using Message = std::pair<std::uint32_t, NodeId>;  ///< The hops left, and the target.
  using Waiting = std::pair<Message, RouterId>;      ///< With the next router.

  void enqueue(RouterId here, Message message) {
    const NodeId target = message.second;
    if (here == target) return;
    const PortId port = exit(here, target);
    // All the outputs of a bus are one channel.
    const std::uint32_t channel = host_.port_index(here, host_.is_bus(here) ? 0 : port);
    queues_[channel].emplace(message, host_.ports(here)[port].router);
    result_.congestion = std::max(result_.congestion, ++load_[channel]);
  }

  PortId exit(RouterId here, NodeId target) const {
    const auto* stages = dynamic_cast<const SelfRouting*>(&host_);
    if (stages == nullptr) return paths_.first_exit(here, target);
    const SelfRouting::Exits exits = stages->exits(here, target);
    return exits.first + exits.preferred;
  }

  const Topology& host_;
  ShortestPaths paths_;
  std::map<std::uint32_t, std::priority_queue<Waiting>> queues_;  ///< By channel.
  std::vector<std::uint32_t> load_;
  std::uint64_t hops_ = 0;
  Emulation result_;
};

}  // namespace

Emulation emulate(const Topology& host, const Topology& guest) {
  if (host.nodes() != guest.nodes()) {
    throw sim::InputError(fmt::format("{} has {} nodes and {} has {}; to emulate, they must match",
                                      host.name(), host.nodes(), guest.name(), guest.nodes()));
  }
  if (guest.has_switches()) {
    throw sim::InputError(fmt::format("{} has no links between nodes to emulate", guest.name()));
  }
  Emulator emulator(host);
  for (PortId port = 0, sent = 1; sent > 0; ++port) {
    sent = 0;
    for (NodeId node = 0; node < guest.nodes(); ++node) {
      const std::span<const Channel> ports = guest.ports(node);
      if (port >= ports.size()) continue;
      ++sent;
      if (ports[port].wired()) emulator.send(node, ports[port].router);
    }
    emulator.run();
  }
  return emulator.result();
}

}  // namespace weft::network
