#include "network/router/timing.hpp"

#include <algorithm>

#include "network/config.hpp"

namespace weft::network {

Timing::Timing(const Config& config, bool single_flits)
    : startup(enqueue + config.startup_cycles - least_startup),
      head(std::max(config.route_cycles, 1U) - 1),
      grant(std::min(config.route_cycles, 1U)),
      crossing(config.switch_cycles + config.link_cycles),
      period(std::max(config.switch_cycles, config.link_cycles)),
      credit(grant + config.link_cycles),
      lookahead(credit) {
  if (config.switching == Switching::circuit) {
    period = lookahead = config.link_cycles;
  } else if (!single_flits) {
    lookahead = flight() + std::min(head, last_head);
    const bool stores =
        config.switching == Switching::store_and_forward || config.switching == Switching::software;
    if (stores) period = crossing;
  }
}

}  // namespace weft::network
