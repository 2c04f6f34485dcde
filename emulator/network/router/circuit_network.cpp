#include "network/router/circuit_network.hpp"

#include <algorithm>

namespace weft::network {

void CircuitNetwork::pass(InputChannel& input, Parcel& parcel, OutputChannel& output) {
  Outlet& outlet = *output.outlet;
  const std::uint32_t probe_flits = fabric_.config().probe_flits;
  const Cycle duration = outlet.kind == PortKind::link ? probe_flits * timing_.crossing : 1;
  occupy(input, outlet, duration);
  note(outlet, Crossing::Cargo::probe, calendar_.now(), duration);
  output.credits = 0;
  parcel.trail.push_back(id_of(output));
  if (outlet.kind != PortKind::node) return forward(parcel, output, probe_flits);
  parcel.position = parcel.hops;
  links_.send_notice({outlet.router, Notice::Kind::echo, &parcel}, Timing::ejection);
}

void CircuitNetwork::drop(InputChannel& /*input*/, Parcel& parcel) {
  parcel.dropped = true;
  links_.send_notice({parcel.trail.back().router, Notice::Kind::echo, &parcel}, timing_.crossing);
}

void CircuitNetwork::take_notice(const Notice& notice, Agenda& agenda) {
  if (notice.kind == Notice::Kind::echo) return echo(*notice.parcel);
  if (notice.kind != Notice::Kind::stream) return PacketNetwork::take_notice(notice, agenda);
  terminals_.deliver(notice.router, *notice.parcel);
  parcels_.give_back(*notice.parcel);
}

// The probe is back at the router of the last channel of its trail, `position` hops from the
// source.
void CircuitNetwork::echo(Parcel& parcel) {
  const RouterId here = parcel.trail.back().router;
  const Cycle streaming = parcel.dropped ? 0 : parcel.flits * timing_.period;
  const Cycle lead = parcel.dropped ? 1 : parcel.position * timing_.crossing;
  Cycle wait = 0;
  // The first and the last router have two of the circuit's channels.
  for (; !parcel.trail.empty() && parcel.trail.back().router == here; parcel.trail.pop_back()) {
    OutputChannel& channel = routers_[parcel.trail.back()];
    if (!parcel.dropped) wait += book(*channel.outlet, parcel, lead + wait);
    calendar_.after(lead + wait + streaming).credits.push_back({&channel, buffer_flits_});
  }
  if (!parcel.trail.empty()) {
    const ChannelId back = parcel.trail.back();
    --parcel.position;
    note(back, Crossing::Cargo::acknowledgement, calendar_.now() + wait, timing_.crossing);
    links_.send_notice({back.router, Notice::Kind::echo, &parcel}, wait + timing_.crossing);
  } else if (parcel.dropped) {
    send_again(parcel, 0);
  } else {
    links_.send_notice({parcel.header.target, Notice::Kind::stream, &parcel},
                       wait + streaming + timing_.adapter);
  }
}

// Returns how long the data must wait, after `lead`, for circuits on other virtual channels.
Cycle CircuitNetwork::book(Outlet& outlet, const Parcel& parcel, Cycle lead) {
  Outlet& wire = routers_[outlet.router].wire(outlet);
  const Cycle wanted = calendar_.now() + lead, begin = std::max(wanted, wire.free_at);
  wire.free_at = begin + parcel.flits * timing_.period;
  outlet.flits += parcel.flits;
  note(outlet, Crossing::Cargo::packet, begin, wire.free_at - begin);
  return begin - wanted;
}

}  // namespace weft::network
