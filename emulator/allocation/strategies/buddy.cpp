// The first free aligned run of 2^k nodes. It recognises 2^(n-k) subcubes.
#include "allocation/strategies/strategies.hpp"

namespace weft::allocation {

std::unique_ptr<Scanner> make_buddy(const Settings& settings) {
  return std::make_unique<SingleScanner>(settings.dimension, Order::Code::binary);
}

}  // namespace weft::allocation
