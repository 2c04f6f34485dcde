// weft's own kinds of topology, for the registry.
#pragma once

#include "network/topology/registry.hpp"

namespace weft::network::kinds {

TopologyKind hypercube();
TopologyKind mesh();
TopologyKind ring();
TopologyKind torus();

}  // namespace weft::network::kinds
