#pragma once

#include <cstdint>
#include <vector>

#include "allocation/subcube.hpp"

namespace weft::allocation {

/// Some of a hypercube's nodes, as bits that are worked on 64 at a time.
class NodeSet {
 public:
  static constexpr unsigned word_dimension = 6;

  /// All the nodes.
  explicit NodeSet(unsigned dimension);

  const std::vector<std::uint64_t>& words() const { return words_; }

  void insert(Subcube cube);
  void erase(Subcube cube);
  bool contains(Subcube cube) const;
  /// The nodes that lie in `words`, which is a set of indices of words.
  NodeSet within(const NodeSet& words) const;

  /// A subcube of dimension `wanted` within the set, if there is any.
  Grant find(unsigned wanted) const;
  /// The number of such subcubes.
  std::uint64_t count(unsigned wanted) const;

  /// The indices of the words that hold part of `cube`.
  static Subcube words_of(Subcube cube) {
    return {cube.base >> word_dimension, cube.mask >> word_dimension};
  }

 private:
  unsigned dimension_;
  std::vector<std::uint64_t> words_;
  mutable std::vector<std::uint64_t> scratch_;
};

}  // namespace weft::allocation
