#include "sim/threads.hpp"

#include <sched.h>

#include <algorithm>

namespace weft::sim {

std::uint32_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0
             ? static_cast<std::uint32_t>(CPU_COUNT(&cores))
             : 1;
}

std::uint32_t choose_threads(std::optional<std::uint32_t> asked, std::uint32_t nodes,
                             const Cluster& cluster) {
  // With fewer nodes a thread, a window holds too little work to pay for its barrier.
  constexpr std::uint32_t nodes_per_thread = 256, most_threads = 16;
  // A launcher has already started a process for each core that is ours to use.
  const std::uint32_t suggested =
      cluster.size() > 1 ? 1 : std::min({nodes / nodes_per_thread, usable_cores(), most_threads});
  return std::max(std::min(asked.value_or(suggested), nodes / cluster.size()), 1U);
}

}  // namespace weft::sim
