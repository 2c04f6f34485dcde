/* Makes the mistake that its argument names, on two ranks. */
#include <string.h>

#include "report.h"

static long data[8];

static void pass(int sent, MPI_Datatype sent_type, int room, MPI_Datatype room_type) {
  if (rank == 0) MPI_Send(data, sent, sent_type, 1, 4, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(data, room, room_type, 0, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static MPI_Datatype pair(MPI_Datatype first, MPI_Datatype second) {
  MPI_Datatype type;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){first, second},
                         &type);
  MPI_Type_commit(&type);
  return type;
}

static void put(int fence, MPI_Aint place) {
  MPI_Win window;
  MPI_Win_create(data, sizeof data, sizeof *data, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  if (fence) MPI_Win_fence(0, window);
  if (rank == 1) MPI_Put(data, 1, MPI_LONG, 0, place, 1, MPI_LONG, window);
  MPI_Win_fence(0, window);
}

static void legal(void) {
  pass(2, MPI_INT, 8, MPI_BYTE);
  pass(8, MPI_PACKED, 1, MPI_DOUBLE);
  pass(1, MPI_LONG, 1, MPI_UINT64_T);
  pass(1, MPI_2INT, 4, MPI_INT);
  pass(1, MPI_DOUBLE, 2, pair(MPI_DOUBLE, MPI_INT));
  pass(1, MPI_DOUBLE_INT, 2, pair(MPI_DOUBLE, MPI_INT));
  pass(0, MPI_INT, 1, MPI_FLOAT);
}

int main(int argc, char** argv) {
  const char* mistake = argv[1];
  if (!strcmp(mistake, "early")) MPI_Barrier(MPI_COMM_WORLD);
  start(&argc, &argv);
  if (!strcmp(mistake, "rank") && rank == 1) MPI_Send(data, 1, MPI_INT, 2, 0, MPI_COMM_WORLD);
  if (!strcmp(mistake, "truncation")) pass(4, MPI_INT, 3, MPI_INT);
  if (!strcmp(mistake, "type")) pass(1, MPI_INT, 1, MPI_FLOAT);
  if (!strcmp(mistake, "order")) pass(1, pair(MPI_INT, MPI_FLOAT), 1, pair(MPI_FLOAT, MPI_INT));
  if (!strcmp(mistake, "count")) MPI_Bcast(data, 4 - rank, MPI_LONG, 0, MPI_COMM_WORLD);
  if (!strcmp(mistake, "reals"))
    MPI_Bcast(data, 4, rank ? MPI_DOUBLE : MPI_LONG, 0, MPI_COMM_WORLD);
  if (!strcmp(mistake, "epoch")) put(0, 0);
  if (!strcmp(mistake, "range")) put(1, 8);
  if (!strcmp(mistake, "abort") && rank == 1) MPI_Abort(MPI_COMM_WORLD, 42);
  if (!strcmp(mistake, "none")) legal();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
