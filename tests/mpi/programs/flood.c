/* All ranks flood rank 0 with messages of each size, which it takes only when all have been sent.
 */
#include "report.h"

enum { COUNT = 20 };

int main(int argc, char** argv) {
  static char data[1000];
  MPI_Request requests[COUNT];
  start(&argc, &argv);
  for (int bytes = 10; bytes <= 1000; bytes *= 10) {
    for (int i = 0; i < COUNT && rank != 0; i++)
      MPI_Isend(data, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &requests[i]);
    if (rank != 0) MPI_Send(NULL, 0, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
    if (rank != 0) MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < (COUNT + 1) * (size - 1) && rank == 0; i++) {
      const int tag = i < size - 1;
      MPI_Status status;
      int received;
      MPI_Recv(data, bytes, MPI_CHAR, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &status);
      MPI_Get_count(&status, MPI_CHAR, &received);
      CHECK(received == (tag ? 0 : bytes));
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
