! Two ranks: what a binding converts, keeps or calls back, and MPI's longest argument list.
module callbacks
    use mpi_f08
    use, intrinsic :: iso_c_binding
    implicit none
contains
    subroutine add(in, inout, length, datatype)
        type(c_ptr), value :: in, inout
        integer :: length, bytes
        type(MPI_Datatype) :: datatype
        integer, pointer :: left(:), right(:)
        call MPI_Type_size(datatype, bytes) ! from inside MPI_Allreduce
        call c_f_pointer(in, left, [length])
        call c_f_pointer(inout, right, [length])
        right = left + right
    end subroutine
end module

program corners
    use callbacks
    implicit none
    integer :: rank, other, i, which, ierror, total
    integer, asynchronous :: out(8), in(8), shared(1), old(1), step(1)
    double precision :: start
    type(MPI_Comm) :: comm
    type(MPI_Request) :: requests(2)
    type(MPI_Op) :: op
    type(MPI_Win) :: window

    call MPI_Init()
    start = MPI_Wtime()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    other = 1 - rank
    call MPI_Comm_idup(MPI_COMM_WORLD, comm, requests(1))
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)

    out = [(i, i = 1, 8)]
    in = 0
    if (MPI_SUBARRAYS_SUPPORTED) then
        call MPI_Irecv(in(1:7:2), 4, MPI_INTEGER, other, 0, comm, requests(1))
        call MPI_Isend(out(2:8:2), 4, MPI_INTEGER, other, 0, comm, requests(2))
    else
        call MPI_Irecv(in, 4, MPI_INTEGER, other, 0, comm, requests(1))
        call MPI_Isend(out(2), 4, MPI_INTEGER, other, 0, comm, requests(2))
    end if
    do i = 1, 2
        call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE)
    end do
    if (in(1) /= 2 .or. count(in /= 0) /= 4) error stop 'section'

#ifdef LARGE_COUNTS
    call MPI_Bcast(out, 8_MPI_COUNT_KIND, MPI_INTEGER, 0, comm)
#endif

    call MPI_Op_create(add, .true., op)
    call MPI_Allreduce(rank + 1, total, 1, MPI_INTEGER, op, comm)
    if (total /= 3) error stop 'callback'

    shared = 10 + rank
    step = 5
    call MPI_Win_create(shared, 4_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, comm, window)
    call MPI_Win_lock_all(0, window)
    call MPI_Rget_accumulate(step, 1, MPI_INTEGER, old, 1, MPI_INTEGER, other, 0_MPI_ADDRESS_KIND, &
                             1, MPI_INTEGER, MPI_SUM, window, requests(1), ierror)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    call MPI_Win_unlock_all(window)
    call MPI_Win_free(window)
    if (old(1) /= 10 + other .or. ierror /= MPI_SUCCESS) error stop 'accumulate'

    call MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN)
    call MPI_Send(out, 1, MPI_INTEGER, 99, 0, comm, ierror)
    call MPI_Error_class(ierror, which)
    if (which /= MPI_ERR_RANK .or. MPI_Wtime() <= start) error stop 'error'
    call MPI_Finalize()
end program
