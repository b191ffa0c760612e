/* Two ranks use what MPI 4 added, under Sessions alone: MPI_Init is never called. */
#include <sys/mman.h>
#include <unistd.h>

#include "common.h"

#if MPI_VERSION >= 4

enum { LARGE = 1, PARTITIONED, EXCHANGE, PIECE = 1 << 20 };

/* One piece of memory, mapped again and again. */
static void *large_buffer(MPI_Count bytes)
{
    char *buffer = mmap(NULL, bytes + PIECE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int memory = memfd_create("piece", 0);
    CHECK(buffer != MAP_FAILED && ftruncate(memory, PIECE) == 0);
    for (MPI_Count at = 0; at < bytes; at += PIECE)
        CHECK(mmap(buffer + at, PIECE, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_FIXED | MAP_POPULATE, memory, 0) != MAP_FAILED);
    return buffer;
}

static void large_counts(MPI_Comm comm)
{
    const MPI_Count bytes = ((MPI_Count)1 << 31) + 5, own[] = {rank + 1, rank + 1};
    const MPI_Aint offsets[] = {0, 16};
    if (rank == 0)
        MPI_Send_c(large_buffer(bytes), bytes, MPI_BYTE, 1, LARGE, comm);
    else
        MPI_Recv_c(large_buffer(bytes), bytes, MPI_BYTE, 0, LARGE, comm, MPI_STATUS_IGNORE);
    MPI_Alltoallv_c(out, (MPI_Count[]){1, 2}, offsets, MPI_INT, in, own, offsets, MPI_INT, comm);
}

static void partitioned(MPI_Comm comm)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(out, 4, 10, MPI_INT, 1, PARTITIONED, comm, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 2, 20, MPI_INT, 0, PARTITIONED, comm, MPI_INFO_NULL, &request);
    for (int round = 0; round < 3; round++) {
        MPI_Start(&request);
        if (rank == 0)
            MPI_Pready_range(0, 3, request);
        for (int arrived = rank == 0; !arrived;)
            MPI_Parrived(request, 1, &arrived);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

static void exchange(MPI_Comm comm)
{
    MPI_Request request;
    MPI_Status status = {0};
    MPI_Isendrecv(out, 1 + rank, MPI_INT, 1 - rank, EXCHANGE, in, 9, MPI_INT, 1 - rank, EXCHANGE,
                  comm, &request);
    MPI_Wait(&request, &status);
    MPI_Isendrecv_replace(in, 3, MPI_INT, 1 - rank, EXCHANGE, 1 - rank, EXCHANGE, comm, &request);
    MPI_Wait(&request, &status);
}

int main(void)
{
    MPI_Session first, second;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &first);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &second);
    MPI_Session_finalize(&first);
    MPI_Group_from_session_pset(second, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    MPI_Comm_rank(comm, &rank);
    large_counts(comm);
    partitioned(comm);
    exchange(comm);
    MPI_Comm_free(&comm);
    return MPI_Session_finalize(&second);
}

#endif
