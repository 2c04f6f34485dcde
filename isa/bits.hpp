#pragma once

#include <cstdint>

namespace weft::isa {

/// Bits `high` down to `low` of `word`, moved so that the lowest is bit `to`.
constexpr std::uint32_t field(std::uint32_t word, unsigned high, unsigned low, unsigned to = 0) {
  return ((word >> low) & ((2U << (high - low)) - 1)) << to;
}

constexpr std::uint64_t sign_extend(std::uint64_t value, unsigned bits) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits));
}

constexpr std::uint64_t zero_extend(std::uint64_t value, unsigned bits) {
  return value << (64 - bits) >> (64 - bits);
}

}  // namespace weft::isa
