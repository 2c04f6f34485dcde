// Whether a routing can deadlock: the search for a cycle in its channel dependency graph (Dally and
// Seitz, 1987), or in the extended graph of its escape channels (Duato, 1993).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "network/routing/routing.hpp"
#include "network/topology/topology.hpp"

namespace weft::network {

/// One class of virtual channel of an output port.
struct ClassedChannel {
  RouterId router;
  PortId port;
  std::uint32_t channel_class;
};

struct DependencyCheck {
  enum class Verdict {
    free,
    cycle,
    undecided,  ///< The search reached its limit first.
  };
  Verdict verdict = Verdict::free;
  /// A packet that holds one of these may wait for the next, and after the last for the first.
  std::vector<ClassedChannel> cycle;
  /// For the user, unless it is free: "a packet on each of these channels can wait for the next:
  /// ..."
  std::string explanation;

  bool safe() const { return verdict == Verdict::free; }
};

/// The check before a run. With fewer classes than the routing wants, class c uses c % `classes`.
/// A routing that has all its classes and is free by construction is believed above 64 routers.
DependencyCheck check_dependencies(const Topology& topology, const Routing& routing,
                                   std::uint32_t classes);

/// The search alone, which believes nothing. It gives up after about `most_steps` dependencies.
DependencyCheck search_dependencies(const Topology& topology, const Routing& routing,
                                    std::uint32_t classes, std::uint64_t most_steps);

}  // namespace weft::network
