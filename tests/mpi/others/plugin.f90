! plugin.c in Fortran.
subroutine run() bind(c)
    use mpi
    implicit none
    integer :: ranks, ierror
    call MPI_Init(ierror)
    ranks = 1
    call MPI_Allreduce(MPI_IN_PLACE, ranks, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
    call MPI_Finalize(ierror)
    print '(i0, a)', ranks, ' ranks'
end subroutine
