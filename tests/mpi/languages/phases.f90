! Named regions, and MPI calls from OpenMP threads.
program phases
    use mpi_f08
    use mpitally
    implicit none
    character(len=20) :: padded = 'inner step'
    integer :: i, provided, rank

    call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided)
    call mpitally_region_begin('outer')
    do i = 1, 3
        call mpitally_region_begin(padded)
        call MPI_Barrier(MPI_COMM_WORLD)
        call mpitally_region_end('inner step')
    end do
    call mpitally_region_end('outer')
    !$omp parallel do num_threads(4) private(rank)
    do i = 1, 400
        call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    end do
    call MPI_Finalize()
end program
