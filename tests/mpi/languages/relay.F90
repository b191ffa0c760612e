! Two ranks: the calls of relay.c, through the interface that -DMPIF_H, -DUSE_MPI or -DUSE_F08
! picks. With mpi_f08, ierror is left out.
#ifdef USE_F08
#define HANDLE(kind) type(kind)
#define IERROR
#define ONLY_IERROR
#else
#define HANDLE(kind) integer
#define IERROR , ierror
#define ONLY_IERROR ierror
#endif

program relay
#if defined USE_F08
    use mpi_f08
#elif defined USE_MPI
    use mpi
#endif
    implicit none
#ifdef MPIF_H
    include 'mpif.h'
#endif
    integer :: rank, ranks, ierror
    integer(MPI_ADDRESS_KIND) :: largest_tag
    logical :: found
    double precision :: tick
    HANDLE(MPI_Comm) :: comm

    call MPI_Init(ONLY_IERROR)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank IERROR)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks IERROR)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, largest_tag, found IERROR)
    call check(found .and. largest_tag >= 32767, 'attribute')
    tick = MPI_Wtick()
    call check(tick > 0 .and. tick < 0.1, 'tick')
    call MPI_Comm_dup(MPI_COMM_WORLD, comm IERROR)
    call pass_strings()
    call MPI_Pcontrol(0)
    call MPI_Barrier(comm IERROR)
    call MPI_Pcontrol(1)
    call pass_messages()
    call gather()
    call MPI_Comm_free(comm IERROR)
    call MPI_Finalize(ONLY_IERROR)
    if (rank == 0) print '(a)', 'right'

contains

    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(len=*), intent(in) :: what
        if (holds) return
        print *, 'wrong: ', what
        error stop
    end subroutine

    subroutine pass_strings()
        character(len=MPI_MAX_OBJECT_NAME) :: text
        integer :: length
        HANDLE(MPI_Info) :: info
        call MPI_Comm_set_name(comm, 'solver' IERROR)
        call MPI_Comm_get_name(comm, text, length IERROR)
        call check(text == 'solver' .and. length == 6, 'name')
        call MPI_Info_create(info IERROR)
        call MPI_Info_set(info, 'colour', 'deep red' IERROR)
        call MPI_Info_get(info, 'colour', 20, text(1:20), found IERROR)
        call check(found .and. text(1:20) == 'deep red', 'info')
        call MPI_Info_free(info IERROR)
    end subroutine

    subroutine pass_messages()
        integer :: cells(30), other, i
        integer, asynchronous :: out(3), in(3)
        double precision :: mine(2), theirs(2)
        HANDLE(MPI_Request) :: requests(2)
#ifdef USE_F08
        type(MPI_Status) :: status
#else
        integer :: status(MPI_STATUS_SIZE)
#endif
        other = 1 - rank
        cells = [(i, i = 1, 30)]
        if (rank == 0) then
            call MPI_Send(cells(1:19:2), 10, MPI_INTEGER, 1, 7, comm IERROR)
        else
            call MPI_Recv(cells(1:28:3), 10, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE IERROR)
            call check(all(cells(1:28:3) == [(i, i = 1, 19, 2)]) .and. cells(2) == 2, 'section')
        end if
        out = rank
        mine = rank
        call MPI_Irecv(in, 3, MPI_INTEGER, MPI_ANY_SOURCE, 8, comm, requests(1) IERROR)
        call MPI_Isend(out, 3, MPI_INTEGER, other, 8, comm, requests(2) IERROR)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE IERROR)
        call MPI_Sendrecv(mine, 2, MPI_DOUBLE_PRECISION, other, 9, theirs, 2, MPI_DOUBLE_PRECISION, other, 9, comm, status IERROR)
        call check(all(in == other) .and. all(theirs == other), 'exchange')
    end subroutine

    subroutine gather()
        integer :: total(1), out(2), gathered(3)
        total = rank + 1
        call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, comm IERROR)
        call check(total(1) == 3, 'in place')
        out = [5, 6]
        call MPI_Gatherv(out, rank + 1, MPI_INTEGER, gathered, [1, 2], [0, 1], MPI_INTEGER, 0, comm IERROR)
        if (rank == 0) call check(all(gathered == [5, 5, 6]), 'gather')
    end subroutine
end program
