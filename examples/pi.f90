! Integrates 4 / (1 + x**2) from 0 to 1 by the midpoint rule, in Fortran with MPI. Any number of nodes.
program pi
  use mpi
  implicit none
  integer, parameter :: dp = kind(1.0d0)
  integer :: rank, nodes, strips, strip, error
  real(dp) :: part, total

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, nodes, error)
  if (rank == 0) strips = 100000
  call MPI_Bcast(strips, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, error)

  part = 0
  do strip = rank + 1, strips, nodes
    part = part + 4 / (1 + ((strip - 0.5_dp) / strips)**2)
  end do
  call MPI_Allreduce(part / strips, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)

  if (rank == 0) print '(a, f11.9)', 'pi is ', total
  call MPI_Finalize(error)
  if (abs(total - acos(-1.0_dp)) > 1e-9_dp) error stop 'the integral is wrong'
end program pi
