#pragma once

#include <cstdint>
#include <optional>

#include "sim/cluster.hpp"

namespace weft::sim {

/// The cores that this process may use.
std::uint32_t usable_cores();

/// How many threads each process should give a machine, unless the user has `asked` for a number.
std::uint32_t choose_threads(std::optional<std::uint32_t> asked, std::uint32_t nodes,
                             const Cluster& cluster);

}  // namespace weft::sim
