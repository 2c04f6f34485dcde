/* The C half of languages.f90. */
#include <mpi.h>
#include <stdio.h>

void create_key_(int* key) {
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, NULL);
}

/* Leaves a pointer under the first key, which Fortran reads as an integer. */
void show_(MPI_Comm* comm, int* key, int* old_key, int* c_key) {
  MPI_Aint *wide, *copied;
  int *narrow, found;
  MPI_Comm_get_attr(*comm, *key, &wide, &found);
  MPI_Comm_get_attr(*comm, *old_key, &narrow, &found);
  MPI_Comm_get_attr(*comm, *c_key, &copied, &found);
  printf("%ld %d %ld ", (long)*wide, *narrow, (long)*copied);
  fflush(stdout);
  MPI_Comm_set_attr(*comm, *key, (void*)55);
}
