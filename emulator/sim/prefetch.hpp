// A large machine does not fit in the host's caches, and one miss after another would take most of
// its time. These ask for memory early, so that the misses overlap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::sim {

inline constexpr std::size_t cache_line = 64;

inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // Otherwise GCC drops calls of functions that do nothing else.
}

inline void prefetch(const void* begin, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(begin);
  for (std::uintptr_t line = first & ~(cache_line - 1); line < first + bytes; line += cache_line)
    prefetch(reinterpret_cast<const void*>(line));
}

/// Calls each of `stages` for every item, and each stage some items ahead of the next. The last
/// does the work. Those before it ask for memory, and may follow pointers that the earlier fetched.
template <class Items, class... Stages>
void for_each_fetching(const Items& items, Stages... stages) {
  constexpr std::size_t lead = 6;
  const std::span all(items.begin(), items.end());
  for (std::size_t index = 0; index < all.size(); ++index) {
    std::size_t ahead = index + lead * sizeof...(Stages);
    (((ahead -= lead) < all.size() ? static_cast<void>(stages(all[ahead])) : void()), ...);
  }
}

}  // namespace weft::sim
