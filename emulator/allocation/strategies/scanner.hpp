#pragma once

#include <cstdint>

#include "allocation/strategies/allocator.hpp"
#include "allocation/strategies/order.hpp"

namespace weft::allocation {

/// An allocator that keeps a bit for each node, and takes the first free run in any of its orders.
/// Buddy, Gray, multiple Gray and tree collapsing differ only in those orders.
class Scanner : public Allocator {
 public:
  explicit Scanner(unsigned dimension) : Allocator(dimension), busy_(dimension) {}

  /// How many orders it tries for a request of dimension `wanted`.
  virtual std::uint32_t orders(unsigned wanted) const = 0;
  virtual Order order(unsigned wanted, std::uint32_t index) const = 0;

  /// The first free run in one of the orders.
  Grant search(unsigned wanted, std::uint32_t index) const;
  BusyBits& bits() { return busy_; }

 protected:
  /// Counts the different free runs in all the orders.
  std::uint64_t count_free_runs(unsigned wanted) const;

 private:
  Grant find(unsigned wanted) final;
  void mark_busy(Subcube cube) final { busy_.mark(cube, true); }
  void mark_free(Subcube cube) final { busy_.mark(cube, false); }

  BusyBits busy_;
};

/// A scanner with one order, whose digits are the directions as they come.
class SingleScanner final : public Scanner {
 public:
  SingleScanner(unsigned dimension, Order::Code code) : Scanner(dimension), code_(code) {}

  std::uint32_t orders(unsigned /*wanted*/) const override { return 1; }
  Order order(unsigned /*wanted*/, std::uint32_t /*index*/) const override {
    return {dimension(), code_};
  }
  std::optional<std::uint64_t> recognised(unsigned wanted) const override {
    return count_free_runs(wanted);
  }

 private:
  Order::Code code_;
};

}  // namespace weft::allocation
