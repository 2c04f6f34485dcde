#include "node/interfaces/designs.hpp"

#include <array>

#include "sim/names.hpp"

namespace weft::node {
namespace {

const auto& all_designs() {
  static const std::array designs{blind_dma(), user_level(), coprocessor()};
  return designs;
}

}  // namespace

std::vector<std::string> design_names() {
  std::vector<std::string> names;
  for (const Design& design : all_designs()) names.emplace_back(design.name);
  return names;
}

const Design& find_design(std::string_view name) {
  return all_designs()[sim::find_name("interface", name, design_names())];
}

}  // namespace weft::node
