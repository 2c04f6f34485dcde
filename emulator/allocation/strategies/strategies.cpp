#include "allocation/strategies/strategies.hpp"

#include <algorithm>
#include <functional>

namespace weft::allocation {
namespace {

struct Strategy {
  std::string name;
  std::function<std::unique_ptr<Allocator>(const Settings&)> make;
};

std::vector<Strategy> strategies() {
  return {
      {"buddy", make_buddy},
      {"gray", make_gray},
      {"multi-gray", make_multi_gray},
      {"free-list", make_free_list},
      {"tree-collapse", make_tree_collapse},
      {"best", make_best},
  };
}

}  // namespace

std::vector<std::string> strategy_names() {
  std::vector<std::string> names;
  for (const Strategy& strategy : strategies()) names.push_back(strategy.name);
  return names;
}

std::unique_ptr<Allocator> make_allocator(const std::string& strategy, const Settings& settings) {
  const std::vector<Strategy> all = strategies();
  std::unique_ptr<Allocator> allocator =
      std::ranges::find(all, strategy, &Strategy::name)->make(settings);
  for (const std::uint32_t node : settings.failed_nodes) allocator->take({node, 0});
  return allocator;
}

}  // namespace weft::allocation
