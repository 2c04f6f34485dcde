// Two networks behind one interface, as the MasPar had its X-Net and its global router. A packet
// takes the first if that joins its node straight to the target, and the second if not.
#pragma once

#include <array>
#include <unordered_map>

#include "network/network.hpp"

namespace weft::network {

class Junction final : public Network {
 public:
  /// `neighbours` is the topology of `near`.
  Junction(const Topology& neighbours, Network& near, Network& far)
      : neighbours_(neighbours), near_(near), far_(far) {}

  void attach(NodeId node, Endpoint& endpoint) override;
  bool can_send(NodeId node, Lane lane) override {
    return near_.can_send(node, lane) && far_.can_send(node, lane);
  }
  void send(NodeId node, const Packet& packet) override;
  void resume(NodeId node, Lane lane) override;

  Statistics statistics() const override;
  void find_waiters(std::vector<Waiter>& waiters) const override;
  void record(std::vector<Crossing>& journal) override { near_.record(journal); }

 private:
  /// Once the node has refused a packet from one network, it is offered none from either.
  class Socket final : public Endpoint {
   public:
    explicit Socket(Endpoint& endpoint) : endpoint_(endpoint) {}

    bool admit(const Packet& packet) override;
    void deliver(const Packet& packet) override { endpoint_.deliver(packet); }
    void room_to_send(Lane lane) override { endpoint_.room_to_send(lane); }
    void reopen(Lane lane) { closed_[static_cast<unsigned>(lane)] = false; }

   private:
    Endpoint& endpoint_;
    std::array<bool, lanes> closed_{};
  };

  const Topology& neighbours_;
  Network &near_, &far_;
  std::unordered_map<NodeId, Socket> sockets_;
};

}  // namespace weft::network
