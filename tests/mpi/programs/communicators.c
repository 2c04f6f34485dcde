/* Groups, communicators, attributes and topologies, on six ranks. */
#include "report.h"

/* The world ranks of a group's members, as the digits of one number. */
static long members(MPI_Group group) {
  MPI_Group world;
  int count;
  long digits = 0;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_size(group, &count);
  for (int i = 0, found; i < count; i++) {
    MPI_Group_translate_ranks(group, 1, &i, world, &found);
    digits = digits * 10 + found + 1;
  }
  MPI_Group_free(&world);
  MPI_Group_free(&group);
  return digits;
}

static void report_comm(const char* what, MPI_Comm comm) {
  MPI_Group group = MPI_GROUP_EMPTY;
  if (comm != MPI_COMM_NULL) MPI_Comm_group(comm, &group);
  report(what, members(group));
}

static void groups(void) {
  MPI_Group world, some, odd, result;
  MPI_Comm comm;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 4, (int[]){4, 0, 1, 5}, &some);
  MPI_Group_range_excl(world, 1, (int[][3]){{4, 0, -2}}, &odd);
  MPI_Group_union(odd, some, &result);
  report("union", members(result));
  MPI_Group_intersection(some, odd, &result);
  report("intersection", members(result));
  MPI_Group_difference(some, odd, &result);
  report("difference", members(result));
  MPI_Comm_create_group(MPI_COMM_WORLD, some, 1, &comm);
  report_comm("from a group", comm);
}

static void splits(void) {
  MPI_Comm part, inter, merged;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 2 ? MPI_UNDEFINED : 7, rank * rank % 5, &part);
  report_comm("in no regular order", part);
  MPI_Comm_split(MPI_COMM_WORLD, rank < 2, 0, &part);
  MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 0, &inter);
  MPI_Intercomm_merge(inter, rank < 2, &merged);
  report_comm("merged", merged);
  MPI_Comm_split(inter, rank % 2, -rank, &part);
  report_comm("split intercommunicator", part);
}

static int deleted;
static int on_delete(MPI_Comm comm, int key, void* value, void* state) {
  deleted += *(int*)value;
  return MPI_SUCCESS;
}

static void attributes(void) {
  int key, found, ten = 10, *value, relation;
  MPI_Comm first, second;
  MPI_Request request;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, on_delete, &key, NULL);
  MPI_Comm_dup(MPI_COMM_WORLD, &first);
  MPI_Comm_set_attr(first, key, &ten);
  MPI_Comm_idup(first, &second, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_get_attr(second, key, &value, &found);
  MPI_Comm_compare(first, second, &relation);
  CHECK(found && value == &ten && relation == MPI_CONGRUENT);
  MPI_Comm_free_keyval(&key);
  MPI_Comm_free(&first);
  MPI_Comm_free(&second);
  report("deleted", deleted);
}

static void topologies(void) {
  int sides[3] = {0, 0, 0}, from, to, heard[4] = {-1, -1, -1, -1};
  MPI_Comm grid, column, graph;
  MPI_Dims_create(360 * (rank + 1), 3, sides);
  report("sides", sides[0] * 10000 + sides[1] * 100 + sides[2]);
  MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){3, 2}, (int[]){1, 0}, 0, &grid);
  MPI_Cart_shift(grid, 0, -4, &from, &to);
  report("shift", from * 10 + to);
  MPI_Cart_sub(grid, (int[]){1, 0}, &column);
  report_comm("column", column);
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, heard, 1, MPI_INT, grid);
  report("neighbours", digest(heard, sizeof heard));

  /* Each rank names an edge between two others. */
  from = (rank + 1) % size;
  to = (rank + 3) % size;
  MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &from, (int[]){1}, &to, &rank, MPI_INFO_NULL, 0, &graph);
  MPI_Dist_graph_neighbors(graph, 1, &heard[0], &heard[1], 1, &heard[2], &heard[3]);
  report("edges", digest(heard, sizeof heard));
  MPI_Neighbor_alltoall(&rank, 1, MPI_INT, &from, 1, MPI_INT, graph);
  report("along the edges", from);
}

int main(int argc, char** argv) {
  start(&argc, &argv);
  groups();
  splits();
  attributes();
  topologies();
  return MPI_Finalize();
}
