// Checks on a library call's arguments. A wrong one ends the run with a message.
#pragma once

#include "messaging/messaging.hpp"

namespace weft::library {

[[noreturn, gnu::format(printf, 1, 2)]] void refuse(const char* format, ...);

inline void check_node(const char* call, int node) {
  const int nodes = messaging::node_count();
  if (node < 0 || node >= nodes)
    refuse("%s: there is no node %d; the nodes are 0 to %d", call, node, nodes - 1);
}

inline void check_tag(const char* call, int tag) {
  if (tag < 0) refuse("%s: the tag %d is negative", call, tag);
}

}  // namespace weft::library
