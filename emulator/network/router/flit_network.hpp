// The flit model of wormhole and cut-through routers: input buffers, virtual channels, credits and
// separable input-first allocators, cycle by cycle.
//
// Every arbiter belongs to one port, so a cycle is a few passes over the buffers that have
// something to ask for, whichever routers they are in. The rest are never visited.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "network/router/router_network.hpp"

namespace weft::network {

class FlitNetwork final : public RouterNetwork {
 public:
  FlitNetwork(const Fabric& fabric, sim::Partition& partition, unsigned rail);

 private:
  struct ChannelRequest {
    InputChannel* input;
    OutputChannel* output;
    Bid bid;
    bool detour;
  };

  struct SwitchRequest {
    InputChannel* input;
    Inlet* inlet;
    Outlet* outlet;
    Bid bid;
  };

  struct Passage {
    InputChannel* input;
    Inlet* inlet;
    Outlet* outlet;
  };

  void advance(Agenda& agenda) override;
  void receive(Agenda& agenda);
  void start_packet(InputChannel& input, Cycle delay);
  void allocate_channels(const Agenda& agenda);
  void request_channel(InputChannel& input);
  void grant_channel(const ChannelRequest& request);
  void allocate_switch(const Agenda& agenda);
  std::span<SwitchRequest> bid_for_inputs(const Agenda& agenda);
  void grant_switch(InputChannel& input, Inlet& inlet, Outlet& outlet);
  void cross_to_node(InputChannel& input, std::uint32_t number);
  void finish_packet(InputChannel& input);
  void discard(InputChannel& input);
  void drain(InputChannel& input);
  void free_slot(InputChannel& input);

  Cycle input_period_;     ///< A flit keeps its input of the switch this long.
  Cycle ejection_credit_;  ///< The credit loop of the ejection channel; 0 if it can never stall.
  std::vector<ChannelRequest> channel_requests_;
  std::vector<SwitchRequest> switch_requests_;
  std::array<WorkList<Passage>, 32> by_fate_;  ///< The first are the losers.
};

}  // namespace weft::network
