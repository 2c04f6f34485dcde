#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isa/devices.h"

namespace weft::node {

class Interface;
class Node;

/// A design of network interface, with the hardware that comes with it.
struct Design {
  std::string_view name;
  weft_design code;  ///< By which the node's software picks its driver.
  bool has_coprocessor = false;
  bool has_control_network = false;
  unsigned least_packet_bytes = 1;  ///< That the network's packets must hold.
  std::unique_ptr<Interface> (*make)(Node& node, unsigned rail);
};

Design blind_dma();
Design user_level();
Design coprocessor();

std::vector<std::string> design_names();
const Design& find_design(std::string_view name);

}  // namespace weft::node
