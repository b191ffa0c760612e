! ring.c, through the interface that -DMPIF_H, -DUSE_MPI or -DUSE_F08 picks.
program ring
#if defined USE_F08
    use mpi_f08
#elif defined USE_MPI
    use mpi
#endif
    implicit none
#ifdef MPIF_H
    include 'mpif.h'
#endif
#ifdef USE_F08
    type(MPI_Request) :: request
#else
    integer :: request
#endif
    integer :: rank, ranks, round, total, error, out(100) = 0
    integer, volatile :: in(128)

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    do round = 0, 4
        out(1) = rank + 1
        call MPI_Irecv(in, 128, MPI_INTEGER, MPI_ANY_SOURCE, round, MPI_COMM_WORLD, request, error)
        call MPI_Send(out, 100, MPI_INTEGER, mod(rank + 1, ranks), round, MPI_COMM_WORLD, error)
        call MPI_Wait(request, MPI_STATUS_IGNORE, error)
        total = in(1)
        call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    end do
    call MPI_Finalize(error)
    if (rank == 0) print '(i0)', total
end program
