// The sections of a page that show a network's statistics.
#pragma once

#include <string>

#include "network/fabric.hpp"
#include "network/router/statistics.hpp"
#include "report/page.hpp"

namespace weft::report {

/// The topology, with links coloured by load. `statistics` are of so many `cycles`.
/// `occasion` ends the title.
void add_link_loads(Page& page, const network::Fabric& fabric,
                    const network::Statistics& statistics, sim::Cycle cycles,
                    const std::string& occasion = {});

void add_latencies(Page& page, const network::Histogram& latency, const std::string& occasion = {});

}  // namespace weft::report
