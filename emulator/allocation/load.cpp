#include "allocation/load.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>

#include "sim/random.hpp"

namespace weft::allocation {

Load Generator::generate(unsigned dimension) const {
  sim::Random random(seed, "requests");
  // Whole microseconds, so that the last digit of the host's logarithm does not show.
  const auto exponential = [&](double mean) {
    return std::round(-mean * std::log1p(-random.fraction()) * 1e6) / 1e6;
  };
  // A request that spans each direction with chance p has (1 + p)^n nodes on average.
  const double nodes = mean_size.value_or(std::max((1U << dimension) / 16, 2U));
  const double chance = std::pow(nodes, 1.0 / std::max(dimension, 1U)) - 1;
  const auto draw_dimension = [&] {
    if (sizes == Sizes::uniform) return static_cast<unsigned>(random.below(dimension));
    unsigned spanned = 0;
    for (unsigned direction = 0; direction < dimension; ++direction)
      spanned += random.fraction() < chance ? 1U : 0U;
    return spanned;
  };

  Load load{{}, clients, duration};
  // When each client would be idle if none ever waited. Waiting only makes that later.
  std::priority_queue<double, std::vector<double>, std::greater<>> idle(
      std::greater<>(), std::vector<double>(std::min(clients, requests)));
  while (load.requests.size() < requests && idle.top() <= duration.value_or(idle.top())) {
    const Request request{exponential(mean_pause), exponential(mean_holding), draw_dimension()};
    load.requests.push_back(request);
    idle.push(idle.top() + request.arrival + request.holding);
    idle.pop();
  }
  return load;
}

}  // namespace weft::allocation
