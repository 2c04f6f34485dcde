! An ordinary Linux program. It prints the same under weft as under qemu-riscv64.
program linux_fortran
  implicit none
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: seconds
  integer :: i
  allocate(a(20, 20), b(20, 20))
  a = reshape([(sin(real(i, 8)), i = 1, 400)], [20, 20])
  open(10, file='matrix.dat', form='unformatted')
  open(11, status='scratch')
  write(10) matmul(a, a)
  write(11, *) 42
  rewind(10)
  rewind(11)
  read(10) b
  read(11, *) i
  close(10, status='delete')
  call cpu_time(seconds)
  print '(es24.16, i4, l2)', sum(b), i, seconds >= 0
end program
