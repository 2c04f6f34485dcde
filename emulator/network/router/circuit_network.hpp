// Circuit switching. A probe travels like a short packet, but keeps every virtual channel that it
// takes. It then returns along them as the acknowledgement, booking each link's time for the data,
// and the channels come free as the tail passes. Nothing happens between the flits of a circuit,
// so this serves all models.
#pragma once

#include "network/router/packet_network.hpp"

namespace weft::network {

class CircuitNetwork final : public PacketNetwork {
 public:
  using PacketNetwork::PacketNetwork;

 private:
  void pass(InputChannel& input, Parcel& parcel, OutputChannel& output) override;
  void drop(InputChannel& input, Parcel& parcel) override;
  void take_notice(const Notice& notice, Agenda& agenda) override;
  void echo(Parcel& parcel);
  Cycle book(Outlet& outlet, const Parcel& parcel, Cycle lead);
};

}  // namespace weft::network
