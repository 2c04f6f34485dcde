#include "network/topology/search.hpp"

namespace weft::network {

void Search::begin(RouterId start) {
  distance_.assign(topology_.routers(), unreached);
  parent_.resize(topology_.routers());
  order_.assign(1, start);
  distance_[start] = 0;
  parent_[start] = {};
}

void Search::from(RouterId start) {
  begin(start);
  for (std::size_t next = 0; next < order_.size(); ++next) {
    const RouterId here = order_[next];
    const std::span<const Channel> ports = topology_.ports(here);
    for (PortId port = 0; port < ports.size(); ++port) {
      if (ports[port].wired() && !reached(ports[port].router)) {
        visit(ports[port].router, {here, port});
      }
    }
  }
}

void Search::find_feeders() {
  feeders_.resize(topology_.port_index(topology_.routers()));
  for (RouterId router = 0; router < topology_.routers(); ++router) {
    const std::span<const Channel> ports = topology_.ports(router);
    for (PortId port = 0; port < ports.size(); ++port) {
      const Channel far = ports[port];
      if (far.wired()) feeders_[topology_.port_index(far.router, far.port)] = {router, port};
    }
  }
}

}  // namespace weft::network
