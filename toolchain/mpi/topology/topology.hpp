// The virtual topology that a communicator may have.
#pragma once

#include "mpi/support/object.hpp"

namespace weft::mpi {

struct Topology : Shared<Topology> {
  int kind = MPI_UNDEFINED;

  Array<int> sides, periodic;  ///< Of MPI_CART.
  Array<int> index, edges;     ///< Of MPI_GRAPH.

  /// This rank's neighbours, in the order that the neighbourhood collectives use.
  Array<int> sources, destinations;
  bool weighted = false;
  Array<int> source_weights, destination_weights;

  static Ref<Topology> create(int kind) {
    Topology& topology = table.create();
    topology.kind = kind;
    return Ref<Topology>::adopt(topology);
  }
  static Table<Topology, first_handle(Kind::topology)> table;
};

inline constinit decltype(Topology::table) Topology::table;

}  // namespace weft::mpi
