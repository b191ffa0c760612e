! As clock_spin.c, with one function.
subroutine first_spin(seconds)
    use mpi
    implicit none
    double precision :: seconds, start, now
    integer(8) :: readings
    start = MPI_Wtime()
    readings = 1
    do
        now = MPI_Wtime()
        readings = readings + 1
        if (now >= start + seconds) exit
    end do
    print *, "first_spin", readings, now - start
end subroutine

program clock_spin
    use mpi
    implicit none
    integer :: error
    call MPI_Init(error)
    call first_spin(0.6d0)
    call MPI_Finalize(error)
end program
