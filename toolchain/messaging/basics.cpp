#include "messaging/basics.hpp"

namespace weft::messaging {
namespace {

/// Copies as many blocks of `Words` as there are in `bytes`, and returns the bytes left over.
template <std::size_t Words>
[[gnu::always_inline]] inline std::size_t copy_blocks(char*& to, const char*& from,
                                                      std::size_t bytes) {
  constexpr std::size_t block = 8 * Words;
  for (const char* end = from + bytes / block * block; from != end; from += block, to += block) {
#pragma GCC unroll 32
    for (std::size_t at = 0; at < block; at += 8) copy_unit<std::uint64_t>(to + at, from + at);
  }
  return bytes % block;
}

}  // namespace

void copy(void* destination, const void* source, std::size_t bytes) {
  auto* to = static_cast<char*>(destination);
  const auto* from = static_cast<const char*>(source);
  // Two units, one at each end, cover any length up to twice their size.
  if (bytes >= 8) {
    copy_unit<std::uint64_t>(to + bytes - 8, from + bytes - 8);
    if (bytes <= 16) return copy_unit<std::uint64_t>(to, from);
    if (bytes >= 256) bytes = copy_blocks<32>(to, from, bytes);
    copy_blocks<1>(to, from, copy_blocks<4>(to, from, bytes));
  } else if (bytes >= 4) {
    copy_unit<std::uint32_t>(to, from);
    copy_unit<std::uint32_t>(to + bytes - 4, from + bytes - 4);
  } else if (bytes >= 2) {
    copy_unit<std::uint16_t>(to, from);
    copy_unit<std::uint16_t>(to + bytes - 2, from + bytes - 2);
  } else if (bytes == 1) {
    *to = *from;
  }
}

}  // namespace weft::messaging
