// weft's own routing algorithms, for the registry.
#pragma once

#include "network/routing/registry.hpp"

namespace weft::network::algorithms {

RoutingKind dimension_order();

}  // namespace weft::network::algorithms
