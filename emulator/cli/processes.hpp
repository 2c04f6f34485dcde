#pragma once

#include "machine/description.hpp"
#include "sim/cluster.hpp"

namespace weft::cli {

/// The processes that mpirun or srun started together with this one, or this one alone. Only the
/// first keeps its standard output and error.
sim::Cluster join_processes(const machine::Home& home);

}  // namespace weft::cli
