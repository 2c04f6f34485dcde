// Chen and Shin (1987): the first free run of 2^k nodes in reflected Gray order. Runs may start
// half way through an aligned one, so it recognises twice as many subcubes as buddy.
#include "allocation/strategies/strategies.hpp"

namespace weft::allocation {

std::unique_ptr<Scanner> make_gray(const Settings& settings) {
  return std::make_unique<SingleScanner>(settings.dimension, Order::Code::gray);
}

}  // namespace weft::allocation
