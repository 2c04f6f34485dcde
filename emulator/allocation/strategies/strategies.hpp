// The strategies. Each is one file, and one line here and in strategies.cpp.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "allocation/strategies/scanner.hpp"

namespace weft::allocation {

struct Settings {
  unsigned dimension = 0;
  /// How many codes multi-gray uses, if not all that it needs to be complete.
  std::optional<std::uint32_t> gray_codes = std::nullopt;
  std::vector<std::uint32_t> failed_nodes = {};  ///< Without repeats.
};

std::unique_ptr<Scanner> make_buddy(const Settings& settings);
std::unique_ptr<Scanner> make_gray(const Settings& settings);
std::unique_ptr<Scanner> make_multi_gray(const Settings& settings);
std::unique_ptr<Allocator> make_free_list(const Settings& settings);
std::unique_ptr<Scanner> make_tree_collapse(const Settings& settings);
std::unique_ptr<Allocator> make_best(const Settings& settings);

std::vector<std::string> strategy_names();

/// An allocator that has its failed nodes taken out. `strategy` is one of the names.
std::unique_ptr<Allocator> make_allocator(const std::string& strategy, const Settings& settings);

}  // namespace weft::allocation
