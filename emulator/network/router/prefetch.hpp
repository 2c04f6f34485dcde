#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace weft::network {

/// A large network does not fit in the host's cache. So
/// `fetch` asks for what an item will need, some items before `work` comes to it.
template <class Item, class Fetch, class Work>
void for_each_fetching(const std::vector<Item>& items, Fetch fetch, Work work) {
  constexpr std::size_t lead = 6;
  const std::span<const Item> all(items);
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (index + lead < all.size()) fetch(all[index + lead]);
    work(all[index]);
  }
}

}  // namespace weft::network
