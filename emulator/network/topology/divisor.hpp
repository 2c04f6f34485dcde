#pragma once

#include <cstdint>

namespace weft::network {

/// Divides numbers below 2^31 by a fixed one with a multiplication, for routing's hot path.
class Divisor {
 public:
  explicit Divisor(std::uint32_t value) : value_(value), inverse_((1ULL << 63) / value + 1) {}

  std::uint32_t value() const { return value_; }
  std::uint32_t quotient(std::uint32_t number) const {
    return static_cast<std::uint32_t>((static_cast<__uint128_t>(inverse_) * (2ULL * number)) >> 64);
  }
  std::uint32_t remainder(std::uint32_t number) const { return number - quotient(number) * value_; }

  /// Removes the lowest digit, in this base, from `number`, and returns it.
  std::uint32_t take_digit(std::uint32_t& number) const {
    const std::uint32_t digit = remainder(number);
    number = quotient(number);
    return digit;
  }

 private:
  std::uint32_t value_;
  std::uint64_t inverse_;
};

}  // namespace weft::network
