/* Seeded random nests of all constructors: their bounds, their packed form and their signatures. */
#include <string.h>

#include "report.h"

enum { ROOM = 1 << 20, ITEMS = 2 };

static unsigned state = 1;
static int below(int limit) {
  state = state * 1103515245 + 12345;
  return (int)(state >> 16) % limit;
}

static MPI_Datatype random_type(int depth) {
  static const MPI_Datatype basics[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE};
  if (depth == 0) return basics[below(4)];
  const MPI_Datatype old = random_type(depth - 1);
  MPI_Aint lb, extent;
  MPI_Type_get_extent(old, &lb, &extent);
  int lengths[2], places[2];
  for (int i = 0; i < 2; i++) lengths[i] = 1 + below(2);
  places[0] = 3 + below(2);
  places[1] = below(2);
  const int count = 1 + below(3), order = below(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  const int sizes[] = {5, 3}, grid[] = {2, 2}, blocks[] = {lengths[0], MPI_DISTRIBUTE_DFLT_DARG};
  const int distributions[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK};
  MPI_Datatype type;
  switch (below(7)) {
    case 0:
      MPI_Type_contiguous(count, old, &type);
      break;
    case 1:
      MPI_Type_vector(count, lengths[0], places[1] ? 3 : -2, old, &type);
      break;
    case 2:
      MPI_Type_indexed(2, lengths, places, old, &type);
      break;
    case 3:
      MPI_Type_create_resized(old, lb - 8, extent + 16, &type);
      break;
    case 4:
      MPI_Type_create_subarray(2, sizes, lengths, (int[]){places[1], 1}, order, old, &type);
      break;
    case 5:
      MPI_Type_create_darray(4, count, 2, sizes, distributions, blocks, grid, order, old, &type);
      break;
    default:
      /* MPIs differ on the bounds of a struct that holds resized types, so ours holds basic ones.
       */
      MPI_Type_create_struct(2, lengths, (MPI_Aint[]){0, 16},
                             (MPI_Datatype[]){basics[count], basics[places[1]]}, &type);
  }
  return type;
}

static void describe(MPI_Datatype type) {
  static unsigned char memory[2 * ROOM], packed[ROOM], again[ROOM];
  MPI_Aint lb, extent, true_lb, true_extent;
  int bytes, position = 0, items;
  MPI_Status status;
  MPI_Type_commit(&type);
  MPI_Type_size(type, &bytes);
  MPI_Type_get_extent(type, &lb, &extent);
  MPI_Type_get_true_extent(type, &true_lb, &true_extent);
  unsigned char* base = memory + ROOM;
  for (MPI_Aint i = true_lb; i < true_lb + true_extent + ITEMS * extent; i++)
    base[i] = (unsigned char)(i * 7);
  MPI_Pack(base, ITEMS, type, packed, ROOM, &position, MPI_COMM_SELF);

  /* Fewer items than the buffer holds, of an equal signature that is built differently. */
  MPI_Datatype several;
  MPI_Type_contiguous(ITEMS + 1, type, &several);
  MPI_Type_commit(&several);
  MPI_Sendrecv(base, ITEMS, type, 0, 0, base + ROOM / 2, 1, several, 0, 0, MPI_COMM_SELF, &status);
  MPI_Get_count(&status, type, &items);
  MPI_Sendrecv(base + ROOM / 2, ITEMS, type, 0, 0, again, ROOM, MPI_PACKED, 0, 0, MPI_COMM_SELF,
               &status);
  CHECK(memcmp(packed, again, (size_t)position) == 0);
  MPI_Type_free(&several);

  printf("size %d, bounds %ld %ld, data %ld %ld, items %d, packed %ld\n", bytes, lb, extent,
         true_lb, true_extent, items, digest(packed, (size_t)position));
}

static void external(void) {
  int whole = -2;
  double real = 1.5;
  unsigned char packed[12];
  MPI_Aint position = 0;
  MPI_Pack_external("external32", &whole, 1, MPI_INT, packed, sizeof packed, &position);
  MPI_Pack_external("external32", &real, 1, MPI_DOUBLE, packed, sizeof packed, &position);
  CHECK(memcmp(packed, "\xff\xff\xff\xfe\x3f\xf8\0\0\0\0\0\0", sizeof packed) == 0);
  position = whole = 0;
  MPI_Unpack_external("external32", packed, sizeof packed, &position, &whole, 1, MPI_INT);
  CHECK(whole == -2 && position == 4);
}

static void part_of_an_item(void) {
  int values[5] = {0}, room[40], items, elements;
  MPI_Datatype type;
  MPI_Status status;
  MPI_Type_vector(2, 2, 3, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Sendrecv(values, 5, MPI_INT, 0, 0, room, 2, type, 0, 0, MPI_COMM_SELF, &status);
  MPI_Get_count(&status, type, &items);
  MPI_Get_elements(&status, type, &elements);
  CHECK(items == MPI_UNDEFINED && elements == 5);
}

int main(int argc, char** argv) {
  start(&argc, &argv);
  for (int i = 0; i < 200; i++) describe(random_type(1 + i % 3));
  external();
  part_of_an_item();
  return MPI_Finalize();
}
