#pragma once

#include <memory>
#include <vector>

#include "cpu/layout.hpp"

namespace weft::cpu {

/// What an engine keeps for each shared layout.
template <class Item>
class PerLayout {
 public:
  /// The first call for a layout makes its item from the layout and `arguments`.
  template <class... Arguments>
  Item& of(const Layout& layout, Arguments&... arguments) {
    const std::size_t number = layout.number().value();
    if (number >= items_.size()) items_.resize(number + 1);
    std::unique_ptr<Item>& item = items_[number];
    if (!item) [[unlikely]]
      item = std::make_unique<Item>(layout, arguments...);
    return *item;
  }

 private:
  std::vector<std::unique_ptr<Item>> items_;
};

}  // namespace weft::cpu
