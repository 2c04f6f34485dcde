#pragma once

#include <cstdint>
#include <string_view>

namespace weft::sim {

/// One component's own stream of random numbers (SplitMix64). It is eight bytes, so every router
/// can have one, and unlike the standard distributions it is the same on every host.
class Random {
 public:
  /// The stream of the component of kind `purpose` with number `index`.
  constexpr Random(std::uint64_t seed, std::string_view purpose, std::uint64_t index = 0)
      : state_(mix(seed)) {
    for (const char letter : purpose) state_ = mix(state_ + static_cast<unsigned char>(letter));
    state_ = mix(state_ + index);
  }

  constexpr std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }

  /// Uniform in [0, bound).
  constexpr std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64);
  }

  /// Uniform in [0, 1).
  constexpr double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

}  // namespace weft::sim
