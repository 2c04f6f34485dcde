! `use mpi`: the arguments that differ from C's.
program module_test
  use mpi
  implicit none
  integer :: rank, ranks, e, op, key, copy, info, grid, index, length, bytes
  integer :: requests(2), status(MPI_STATUS_SIZE), got, sides(1), place(1)
  integer(MPI_ADDRESS_KIND) :: attribute
  double precision :: best(2), started
  complex :: z
  logical :: found, periodic(1)
  character(len=20) :: text
  external :: larger_magnitude

  call MPI_Init(e)
  started = MPI_Wtime()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_size(comm=MPI_COMM_WORLD, size=ranks, ierror=e)

  requests(1) = MPI_REQUEST_NULL
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, requests(2), e)
  call MPI_Send(rank, 1, MPI_INTEGER, mod(rank + 1, ranks), 3, MPI_COMM_WORLD, e)
  call MPI_Waitany(2, requests, index, status, e)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
  if (rank == 0) print *, got, index, status(MPI_SOURCE), status(MPI_TAG)

  best = [dble(mod(rank, 3)), dble(rank)]
  call MPI_Allreduce(MPI_IN_PLACE, best, 1, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, MPI_COMM_WORLD, e)
  z = cmplx(1, rank)
  call MPI_Allreduce(MPI_IN_PLACE, z, 1, MPI_COMPLEX, MPI_PROD, MPI_COMM_WORLD, e)
  call MPI_Allreduce(rank > 0, found, 1, MPI_LOGICAL, MPI_LOR, MPI_COMM_WORLD, e)
  call MPI_Op_create(larger_magnitude, .true., op, e)
  call MPI_Allreduce(1 - 2 * rank, got, 1, MPI_INTEGER, op, MPI_COMM_WORLD, e)
  call MPI_Sizeof(best, bytes, e)
  if (rank == 0) print *, best, z, found, got, bytes

  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND, e)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 2_MPI_ADDRESS_KIND**40, e)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, e)
  call MPI_Comm_get_attr(copy, key, attribute, found, e)
  if (rank == 0) print *, attribute, found
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, attribute, found, e)
  if (rank == 0) print *, attribute >= 32767 .and. attribute <= huge(0), found

  call MPI_Comm_set_name(copy, 'a copy   ', e)
  call MPI_Comm_get_name(copy, text, length, e)
  if (rank == 0) print *, '[', text, ']', length
  call MPI_Info_create(info, e)
  call MPI_Info_set(info, ' colour ', 'deep blue ', e)
  call MPI_Info_get(info, 'colour', len(text), text, found, e)
  if (rank == 0) print *, '[', text, ']', found
  call MPI_Info_free(info, e)

  call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], [.true.], .false., grid, e)
  call MPI_Cart_get(grid, 1, sides, periodic, place, e)
  if (rank == 0) print *, sides, periodic, place, MPI_Wtime() > started
  call MPI_Finalize(e)
end program

subroutine larger_magnitude(in, in_out, count, datatype)
  implicit none
  integer :: count, datatype, in(count), in_out(count)
  where (abs(in) > abs(in_out)) in_out = in
end subroutine
