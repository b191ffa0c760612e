/* Two ranks use what MPI 4 and 4.1 added, as far as the library has it, on communicators from
 * sessions. With an argument MPI_Init is never called, and they stop where some libraries need it.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "common.h"

#ifdef MPI_SESSION_NULL

enum { LARGE = 1, PARTITIONED, CROSSED, EXCHANGE, WILD_EXCHANGE, GROUPS, TINY, PEEKED, BUFFERED };
enum { PIECE = 1 << 20 };

#if MPI_VERSION >= 4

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
    MPI_Request request;
    if (rank == 0)
        MPI_Send_c(large_buffer(bytes), bytes, MPI_BYTE, 1, LARGE, comm);
    else
        MPI_Recv_c(large_buffer(bytes), bytes, MPI_BYTE, 0, LARGE, comm, MPI_STATUS_IGNORE);
    MPI_Alltoallv_c(out, (MPI_Count[]){1, 2}, offsets, MPI_INT, in, own, offsets, MPI_INT, comm);
    MPI_Ibcast_c(in, 7, MPI_INT, 1, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

#endif

static void start_partitioned(MPI_Request *request)
{
    MPI_Start(request);
    if (rank == 0)
        MPI_Pready_range(0, 3, *request);
}

static void make_partitioned(MPI_Comm comm, int tag, int count, char *buffer, MPI_Request *request)
{
    if (rank == 0)
        MPI_Psend_init(out, 4, count, MPI_INT, 1, tag, comm, MPI_INFO_NULL, request);
    else
        MPI_Precv_init(buffer, 2, 2 * count, MPI_INT, 0, tag, comm, MPI_INFO_NULL, request);
}

static void partitioned(MPI_Comm comm)
{
    MPI_Request request;
    make_partitioned(comm, PARTITIONED, 10, in, &request);
    for (int round = 0; round < 3; round++) {
        start_partitioned(&request);
        for (int arrived = rank == 0; !arrived;)
            MPI_Parrived(request, 1, &arrived);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

/* Two on one channel pair up as they were made, though the ranks start them in opposite orders. */
static void crossed(MPI_Comm comm)
{
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++)
        make_partitioned(comm, CROSSED, i + 1, in + 64 * i, &requests[i]);
    start_partitioned(&requests[rank]);
    start_partitioned(&requests[1 - rank]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    for (int i = 0; i < 2; i++)
        MPI_Request_free(&requests[i]);
}

static void persistent_collectives(MPI_Comm comm)
{
    MPI_Request requests[2];
    MPI_Allreduce_init(out, in, 3, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]);
    MPI_Bcast_init(in + 64, 5, MPI_INT, 0, comm, MPI_INFO_NULL, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
    for (int i = 0; i < 2; i++)
        MPI_Request_free(&requests[i]);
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
    MPI_Isendrecv(out, 4, MPI_INT, 1 - rank, WILD_EXCHANGE, in, 9, MPI_INT, MPI_ANY_SOURCE,
                  WILD_EXCHANGE, comm, &request);
    MPI_Wait(&request, &status);
}

/* MPI may finish these at once, and give them all one handle. */
static void tiny(MPI_Comm comm)
{
    MPI_Request requests[8];
    for (int i = 0; i < 4; i++) {
        MPI_Irecv(in + 4 * i, 4, MPI_BYTE, 1 - rank, TINY, comm, &requests[i]);
        MPI_Isend(out, i, MPI_BYTE, 1 - rank, TINY, comm, &requests[4 + i]);
    }
    MPI_Waitall(8, requests, (MPI_Status[8]){0});
}

#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41

static void peeked(MPI_Comm comm)
{
    MPI_Request requests[4];
    int flag = 0, index, indices[1];
    for (int i = 0; i < 4; i++)
        MPI_Irecv(in + 8 * i, 8, MPI_BYTE, MPI_ANY_SOURCE, PEEKED, comm, &requests[i]);
    for (int i = 0; i < 4; i++)
        MPI_Send(out, i + 1, MPI_BYTE, 1 - rank, PEEKED, comm);
    while (!flag)
        MPI_Request_get_status_any(1, requests, &index, &flag, MPI_STATUS_IGNORE);
    for (flag = 0; !flag;)
        MPI_Request_get_status_some(1, requests + 1, &flag, indices, MPI_STATUSES_IGNORE);
    for (flag = 0; !flag;)
        MPI_Request_get_status_all(4, requests, &flag, MPI_STATUSES_IGNORE);
    MPI_Waitall(4, requests, (MPI_Status[4]){0});
}

static void buffered(MPI_Comm comm)
{
    static char space[1024];
    void *detached;
    int bytes;
    MPI_Request request;
    MPI_Comm_attach_buffer(comm, space, sizeof space);
    MPI_Bsend(out, 6, MPI_BYTE, 1 - rank, BUFFERED, comm);
    MPI_Comm_iflush_buffer(comm, &request);
    MPI_Recv(in, 8, MPI_BYTE, 1 - rank, BUFFERED, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_flush_buffer(comm);
    MPI_Comm_detach_buffer(comm, &detached, &bytes);
}

#endif

static MPI_Comm of_session(MPI_Session session, const char *tag, int first)
{
    MPI_Group all, ordered;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Group_incl(all, 2, (int[]){first, 1 - first}, &ordered);
    MPI_Comm_create_from_group(ordered, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&ordered);
    MPI_Group_free(&all);
    return comm;
}

static MPI_Comm between_ranks(MPI_Session session)
{
    MPI_Group all, own, other;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Group_incl(all, 1, &rank, &own);
    MPI_Group_excl(all, 1, &rank, &other);
    MPI_Intercomm_create_from_groups(own, 0, other, 0, "between", MPI_INFO_NULL,
                                     MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&own);
    MPI_Group_free(&other);
    MPI_Group_free(&all);
    return comm;
}

/* Rank 0 sends on each, and rank 1 receives in the opposite order. The size tells which it was. */
static void from_groups(MPI_Session session)
{
    MPI_Comm comms[3] = {of_session(session, "same", 0), of_session(session, "reversed", 1),
                         between_ranks(session)};
    MPI_Request requests[3];
    const int count = 3, peers[] = {1 - rank, rank, 0};
    for (int i = 0, last = count - 1; i < count; i++)
        if (rank == 0)
            MPI_Isend(out, i + 1, MPI_BYTE, peers[i], GROUPS, comms[i], &requests[i]);
        else
            MPI_Irecv(in + 4 * i, 4, MPI_BYTE, MPI_ANY_SOURCE, GROUPS, comms[last - i],
                      &requests[i]);
    MPI_Waitall(count, requests, (MPI_Status[3]){0});
    for (int i = 0; i < count; i++)
        MPI_Comm_free(&comms[i]);
}

static void use_the_rest(MPI_Comm comm)
{
#if MPI_VERSION >= 4
    large_counts(comm);
#endif
    partitioned(comm);
    crossed(comm);
    persistent_collectives(comm);
    exchange(comm);
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
    peeked(comm);
    buffered(comm);
#endif
}

int main(int argc, char **argv)
{
    MPI_Session sessions[3];
    int has_world = argc == 1;
    if (has_world)
        MPI_Init(&argc, &argv);
    for (int i = 0; i < 3; i++)
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[i]);
    MPI_Session_finalize(&sessions[0]);
    MPI_Comm comm = of_session(sessions[1], "test", 0);
    MPI_Comm_rank(comm, &rank);
    from_groups(sessions[2]);
    tiny(comm);
    if (has_world)
        use_the_rest(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&sessions[2]);
    MPI_Session_finalize(&sessions[1]);
    return has_world ? MPI_Finalize() : 0;
}

#endif
