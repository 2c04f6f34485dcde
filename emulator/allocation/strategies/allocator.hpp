// This folder uses the standard library alone, so that it builds for the host and for a node.
#pragma once

#include <cstdint>
#include <optional>

#include "allocation/subcube.hpp"

namespace weft::allocation {

/// Hands out the subcubes of a hypercube. All nodes are free at first.
class Allocator {
 public:
  explicit Allocator(unsigned dimension) : dimension_(dimension), free_nodes_(1U << dimension) {}
  virtual ~Allocator() = default;

  unsigned dimension() const { return dimension_; }
  std::uint32_t free_nodes() const { return free_nodes_; }

  Grant allocate(unsigned wanted) {
    if (free_nodes_ < 1U << wanted) return std::nullopt;
    const Grant grant = find(wanted);
    if (grant) take(*grant);
    return grant;
  }

  /// Takes given free nodes: one that has failed, or the new place of a job that migrates.
  void take(Subcube cube) {
    free_nodes_ -= cube.size();
    mark_busy(cube);
  }

  void release(Subcube cube) {
    free_nodes_ += cube.size();
    mark_free(cube);
  }

  /// How many of the free subcubes of dimension `wanted` it can see. A complete strategy, which
  /// sees them all, gives no number.
  virtual std::optional<std::uint64_t> recognised(unsigned /*wanted*/) const {
    return std::nullopt;
  }

 private:
  virtual Grant find(unsigned wanted) = 0;
  virtual void mark_busy(Subcube cube) = 0;
  virtual void mark_free(Subcube cube) = 0;

  unsigned dimension_;
  std::uint32_t free_nodes_;
};

}  // namespace weft::allocation
