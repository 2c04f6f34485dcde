#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "allocation/subcube.hpp"

namespace weft::allocation {

/// The allocation vector of the literature: a bit for each node, read and written one at a time.
class BusyBits {
 public:
  explicit BusyBits(unsigned dimension) : words_(((1U << dimension) + 63) / 64) {}

  bool is_free(Subcube cube) const {
    return cube.all_nodes(
        [this](std::uint32_t node) { return (words_[node / 64] >> node % 64 & 1) == 0; });
  }

  void mark(Subcube cube, bool busy) {
    cube.for_each_node([this, busy](std::uint32_t node) {
      const std::uint64_t bit = std::uint64_t{1} << node % 64;
      words_[node / 64] = busy ? words_[node / 64] | bit : words_[node / 64] & ~bit;
    });
  }

  /// For sending it to another processor.
  std::span<std::uint64_t> words() { return words_; }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace weft::allocation
