! Writes a formatted and an unformatted file, and reads the second back.
program files
  use mpi
  implicit none
  integer :: error, i, unit
  real(8) :: values(50000) = 1

  call MPI_Init(error)
  open(newunit=unit, file='formatted')
  write(unit, '(i9)') (i, i = 1, 1000)
  close(unit)
  open(newunit=unit, file='unformatted', form='unformatted')
  write(unit) values
  close(unit)
  open(newunit=unit, file='unformatted', form='unformatted')
  read(unit) values
  close(unit)
  call MPI_Finalize(error)
end program
