// Shares a value among the processes of a cluster. cereal is slow to compile, so only source files
// include this.
#pragma once

#include <algorithm>
#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <iterator>
#include <span>
#include <sstream>
#include <utility>
#include <vector>

#include "sim/bytes.hpp"
#include "sim/cluster.hpp"

namespace weft::sim {

/// Every process's `mine`, in order of rank, to all of them.
template <class T>
std::vector<T> gather(Cluster& cluster, T mine) {
  std::vector<T> all(cluster.size());
  if (cluster.size() > 1) {
    std::ostringstream written;
    cereal::BinaryOutputArchive{written}(mine);
    std::vector<Bytes> out(cluster.size());
    for (Bytes& message : out) append(message, std::as_bytes(std::span(written.view())));
    auto value = all.begin();
    for (const Bytes& message : cluster.swap(out)) {
      std::istringstream read({reinterpret_cast<const char*>(message.data()), message.size()});
      cereal::BinaryInputArchive{read}(*value++);
    }
  }
  all[cluster.rank()] = std::move(mine);
  return all;
}

/// Every process's list, joined in order of rank.
template <class T>
std::vector<T> gather_all(Cluster& cluster, std::vector<T> mine) {
  std::vector<T> all;
  for (std::vector<T>& part : gather(cluster, std::move(mine)))
    std::ranges::move(part, std::back_inserter(all));
  return all;
}

}  // namespace weft::sim
