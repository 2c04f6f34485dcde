/* The heap that rank 1 needs for a grid and its communicators, which must not depend on the size.
 */
#include <malloc.h>

#include "report.h"

int main(int argc, char** argv) {
  int sides[2] = {0, 0}, sum;
  MPI_Comm grid, row, column;
  MPI_Win window;
  start(&argc, &argv);
  MPI_Dims_create(size, 2, sides);
  MPI_Cart_create(MPI_COMM_WORLD, 2, sides, (int[]){1, 1}, 1, &grid);
  MPI_Cart_sub(grid, (int[]){0, 1}, &row);
  MPI_Comm_split(MPI_COMM_WORLD, rank % sides[1], -rank, &column);
  MPI_Win_create(&sum, sizeof sum, 1, MPI_INFO_NULL, grid, &window);
  MPI_Allreduce((int[]){1}, &sum, 1, MPI_INT, MPI_SUM, row);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, column);
  CHECK(sum == size);
  if (rank == 1) printf("%zu\n", mallinfo2().uordblks);
  MPI_Win_free(&window);
  return MPI_Finalize();
}
