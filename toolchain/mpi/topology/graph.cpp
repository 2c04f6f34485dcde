// Graph and distributed graph topologies.
#include "mpi/collective/algorithms.hpp"
#include "mpi/communicator/create.hpp"
#include "mpi/environment/info.hpp"

namespace weft::mpi {
namespace {

const Topology& topology_of(const Comm& comm, int kind) {
  if (!comm.topology || comm.topology->kind != kind) {
    fail(MPI_ERR_TOPOLOGY, "the communicator has no %sgraph topology",
         kind == MPI_GRAPH ? "" : "distributed ");
  }
  return *comm.topology;
}

std::span<const int> neighbours_of(const Topology& graph, int rank) {
  if (rank < 0 || rank >= graph.index.count())
    fail(MPI_ERR_RANK, "rank %d is not in a graph of %d", rank, graph.index.count());
  return {graph.edges.begin() + (rank == 0 ? 0 : graph.index[rank - 1]),
          graph.edges.begin() + graph.index[rank]};
}

/// Returns the number of edges.
int check_graph(const Comm& comm, int nodes, const int* index, const int* edges) {
  comm.check_intra();
  check_array(index, nodes, "graph nodes");
  if (nodes > comm.size())
    fail(MPI_ERR_ARG, "the graph has %d nodes, and there are only %d ranks", nodes, comm.size());
  int count = 0;
  for (int node = 0; node < nodes; count = index[node++]) {
    if (index[node] < count) fail(MPI_ERR_ARG, "the index falls at node %d", node);
  }
  check_array(edges, count, "edges");
  for (int i = 0; i < count; ++i) {
    if (edges[i] < 0 || edges[i] >= nodes)
      fail(MPI_ERR_RANK, "edge %d leads to %d, in a graph of %d", i, edges[i], nodes);
  }
  return count;
}

void check_ends(const Comm& comm, int count, const int* ranks, const int* weights) {
  comm.check_intra();
  check_array(ranks, count, "neighbours");
  if (count > 0 && (!weights || weights == MPI_WEIGHTS_EMPTY))
    fail(MPI_ERR_ARG, "the weights are missing");
  for (int i = 0; i < count; ++i) {
    if (ranks[i] != MPI_PROC_NULL) comm.check_peer(ranks[i]);
    if (weights != MPI_UNWEIGHTED) check_not_negative(weights[i], MPI_ERR_ARG, "a weight");
  }
}

void write_some(std::span<const int> values, int room, int* to) {
  check_not_negative(room, MPI_ERR_ARG, "the length of an array");
  const int count = std::min(room, static_cast<int>(values.size()));
  check_array(to, count, "results");
  std::copy_n(values.begin(), count, to);
}

/// An edge, as one of its two ends hears of it.
struct End {
  int other, weight;
  bool outgoing;
};

Task tell(const Team& team, int rank, End end) {
  co_await Transfer(Operation::synchronous_send, team.envelope(rank), &end, sizeof end);
}

Task barrier_after(Array<Task>& tasks, Team team) {
  co_await join(tasks);
  co_await barrier(team);
}

/// Takes in edges until `finished`. Hoefler's non-blocking consensus: a rank joins a barrier once
/// all that it sent has been received, so nobody needs to know how much to expect.
void collect_ends(const Team& team, const Task& finished, Topology& graph) {
  Envelope anyone = team.envelope(0);
  anyone.node = messaging::any;
  for (End end{};;) {
    Transfer receipt(Operation::receive, anyone, &end, sizeof end);
    wait_until([&] { return receipt.wire.done() || finished.done(); });
    cancel(receipt.wire);
    wait_for(receipt.wire);
    if (receipt.wire.outcome == messaging::Outcome::cancelled) return;
    (end.outgoing ? graph.destinations : graph.sources).push_back(end.other);
    (end.outgoing ? graph.destination_weights : graph.source_weights).push_back(end.weight);
  }
}

}  // namespace

namespace api {

void MPI_Graph_create(const Team& team, int nodes, const int* index, const int* edges, int,
                      MPI_Comm& result) {
  const int edge_count = check_graph(team.comm(), nodes, index, edges);
  const Ref<Topology> graph = Topology::create(MPI_GRAPH);
  graph->index = {index, nodes};
  graph->edges = {edges, edge_count};
  if (team.rank() < nodes) graph->sources.append(neighbours_of(*graph, team.rank()));
  graph->destinations.append(graph->sources);
  result = create_from_first(team, nodes, graph);
}

void MPI_Graph_map(Comm& comm, int nodes, const int* index, const int* edges, int& rank) {
  check_graph(comm, nodes, index, edges);
  rank = comm.rank < nodes ? comm.rank : MPI_UNDEFINED;
}

void MPI_Graphdims_get(Comm& comm, int& nodes, int& edges) {
  const Topology& graph = topology_of(comm, MPI_GRAPH);
  nodes = graph.index.count();
  edges = graph.edges.count();
}

void MPI_Graph_get(Comm& comm, int index_room, int edge_room, int* index, int* edges) {
  const Topology& graph = topology_of(comm, MPI_GRAPH);
  write_some(graph.index, index_room, index);
  write_some(graph.edges, edge_room, edges);
}

void MPI_Graph_neighbors_count(Comm& comm, int rank, int& count) {
  count = static_cast<int>(neighbours_of(topology_of(comm, MPI_GRAPH), rank).size());
}

void MPI_Graph_neighbors(Comm& comm, int rank, int room, int* neighbours) {
  write_some(neighbours_of(topology_of(comm, MPI_GRAPH), rank), room, neighbours);
}

void MPI_Dist_graph_create_adjacent(const Team& team, int in_degree, const int* sources,
                                    const int* source_weights, int out_degree,
                                    const int* destinations, const int* destination_weights, Hints,
                                    int, MPI_Comm& result) {
  check_ends(team.comm(), in_degree, sources, source_weights);
  check_ends(team.comm(), out_degree, destinations, destination_weights);
  const Ref<Topology> graph = Topology::create(MPI_DIST_GRAPH);
  graph->sources = {sources, in_degree};
  graph->destinations = {destinations, out_degree};
  graph->weighted = source_weights != MPI_UNWEIGHTED && destination_weights != MPI_UNWEIGHTED;
  if (graph->weighted) {
    graph->source_weights = {source_weights, in_degree};
    graph->destination_weights = {destination_weights, out_degree};
  }
  result = create_from_group(team, team.comm().group, graph);
}

void MPI_Dist_graph_create(const Team& team, int count, const int* sources, const int* degrees,
                           const int* destinations, const int* weights, Hints, int,
                           MPI_Comm& result) {
  Comm& comm = team.comm();
  check_ends(comm, count, sources, MPI_UNWEIGHTED);
  check_array(degrees, count, "degrees");
  int edges = 0;
  for (int i = 0; i < count; edges += degrees[i++])
    check_not_negative(degrees[i], MPI_ERR_ARG, "a degree");
  check_ends(comm, edges, destinations, weights);

  const Ref<Topology> graph = Topology::create(MPI_DIST_GRAPH);
  graph->weighted = weights != MPI_UNWEIGHTED;
  Array<Task> sends;
  for (int i = 0, edge = 0; i < count; ++i) {
    for (const int end = edge + degrees[i]; edge < end; ++edge) {
      const int weight = graph->weighted ? weights[edge] : 1;
      sends.push_back(tell(team, sources[i], {destinations[edge], weight, true}));
      sends.push_back(tell(team, destinations[edge], {sources[i], weight, false}));
    }
  }
  const Task finished = barrier_after(sends, Team(comm, Calling::nonblocking));
  collect_ends(team, finished, *graph);
  result = create_from_group(Team(comm, Calling::blocking), comm.group, graph);
}

void MPI_Dist_graph_neighbors_count(Comm& comm, int& in_degree, int& out_degree, int& weighted) {
  const Topology& graph = topology_of(comm, MPI_DIST_GRAPH);
  in_degree = graph.sources.count();
  out_degree = graph.destinations.count();
  weighted = graph.weighted;
}

void MPI_Dist_graph_neighbors(Comm& comm, int in_room, int* sources, int* source_weights,
                              int out_room, int* destinations, int* destination_weights) {
  const Topology& graph = topology_of(comm, MPI_DIST_GRAPH);
  write_some(graph.sources, in_room, sources);
  write_some(graph.destinations, out_room, destinations);
  if (!graph.weighted) return;
  if (source_weights != MPI_UNWEIGHTED) write_some(graph.source_weights, in_room, source_weights);
  if (destination_weights != MPI_UNWEIGHTED)
    write_some(graph.destination_weights, out_room, destination_weights);
}

}  // namespace api
}  // namespace weft::mpi

#include "entries/topology/graph.inc"
