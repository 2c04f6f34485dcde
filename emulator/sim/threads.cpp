#include "sim/threads.hpp"

#include <algorithm>

#include "sim/cluster.hpp"
#include "sim/host_load.hpp"

namespace weft::sim {

ThreadPlan plan_threads(ThreadRequest asked, std::uint32_t nodes, bool has_tasks,
                        const Cluster& cluster) {
  constexpr std::uint32_t most_by_default = 16, nodes_per_worker = 2;
  // With fewer nodes, a window holds too little work to pay for its barrier.
  constexpr std::uint32_t nodes_per_partition = 256;
  const std::uint32_t own_nodes = std::max(nodes / cluster.size(), 1U);
  // A launcher has already started a process for each core that is ours to use.
  const std::uint32_t cores = cluster.size() > 1 ? 1 : std::min(usable_cores(), most_by_default);

  std::uint32_t partitions = std::max(own_nodes / nodes_per_partition, 1U);
  if (asked.partitions) {
    partitions = *asked.partitions;
  } else if (asked.threads) {
    partitions = has_tasks ? std::min(partitions, *asked.threads) : *asked.threads;
  } else if (partitions > 1) {
    // Partitions move in step, so one that shares its core holds up all.
    partitions = std::min({partitions, cores, free_cores()});
  }
  partitions = std::min(partitions, own_nodes);

  const std::uint32_t threads =
      has_tasks ? asked.threads.value_or(std::min(cores, own_nodes / nodes_per_worker)) : 1;
  return {partitions, std::max(std::min(threads, own_nodes), partitions), !asked.threads};
}

}  // namespace weft::sim
