! Attributes that pass between Fortran and C (MPI 3.1, section 17.2.7). The C is in languages.c.
program languages
  use mpi
  implicit none
  integer :: error, key, old_key, c_key, copy, old_value
  integer(MPI_ADDRESS_KIND) :: value, state = 0
  logical :: found
  call MPI_Init(error)
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, state, error)
  call MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, old_key, 0, error)
  call create_key(c_key)
  value = 2_8**40 + 7
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, value, error)
  call MPI_Attr_put(MPI_COMM_WORLD, old_key, -8, error)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, c_key, 9_8, error)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  call MPI_Comm_delete_attr(MPI_COMM_WORLD, c_key, error)
  call show(copy, key, old_key, c_key)
  call MPI_Comm_get_attr(copy, key, value, found, error)
  call MPI_Attr_get(copy, old_key, old_value, found, error)
  call MPI_F_sync_reg(value)
  print '(i0, 1x, i0)', value, old_value
  call MPI_Finalize(error)
end program
