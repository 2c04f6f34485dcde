// Where each part of a picture of a topology goes, whatever the picture is then drawn in.
#pragma once

#include <string>
#include <vector>

#include "network/topology/topology.hpp"

namespace weft::report {

struct TopologyLayout {
  static constexpr double radius = 0.27;  ///< Of a router.

  /// Where one-way stages end, a node is shown a second time, after all routers.
  struct Mark {
    network::RouterId router;
    network::Point at;
  };
  struct Link {
    network::Channel output, input;  ///< The router and port at each end.
    network::Point from, to;
    bool two_way;
    /// How far its middle stands out to the left, to clear routers and other links in its way.
    double bulge = 0;

    /// The point `along` (0 to 1) the straight line, and `aside` to the left of it.
    network::Point point(double along, double aside) const;
    double length() const;
  };

  std::vector<Mark> marks;
  std::vector<Link> links;
  network::Point least, most;  ///< The corners of a box round it all.
};

/// Throws an InputError if the topology is too large to be drawn.
TopologyLayout lay_out(const network::Topology& topology);

}  // namespace weft::report
