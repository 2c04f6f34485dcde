#include "network/router/timing.hpp"

#include <algorithm>

#include "network/config.hpp"

namespace weft::network {

Timing::Timing(const Config& config, bool interleave)
    : adapter(config.startup_cycles - least_startup),
      head(std::max(config.route_cycles, 1U) - 1),
      least_head(std::min(head, last_head)),
      grant(std::min(config.route_cycles, 1U)),
      crossing(config.switch_cycles + config.link_cycles),
      period(std::max(config.switch_cycles, config.link_cycles)),
      credit(grant + config.link_cycles),
      lookahead(credit) {
  if (config.switching == Switching::circuit) {
    period = lookahead = config.link_cycles;
  } else if (!interleave) {
    lookahead = flight() + least_head;
    const bool stores =
        config.switching == Switching::store_and_forward || config.switching == Switching::software;
    if (stores) period = crossing;
  }
}

}  // namespace weft::network
