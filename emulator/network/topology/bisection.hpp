#pragma once

#include "network/topology/topology.hpp"

namespace weft::network {

/// The bisection, by trying every cut if there are up to 20 routers. With more, it is the best of a
/// few likely cuts, and so only a bound.
Bisection search_bisection(const Topology& topology);

}  // namespace weft::network
