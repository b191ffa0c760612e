/* A preload that does the least any tracer could: two clock reads and one 40-byte store a call. */
#include <mpi.h>
#include <stdint.h>
#include <time.h>

enum { RING = 1 << 14 };

typedef struct {
    int64_t start_ns, end_ns, site, count, peer;
} record;

static volatile record ring[RING];
static unsigned next;

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

#define TIME(call, count, peer)                                                                    \
    int64_t start_ns = now_ns();                                                                   \
    int result = call;                                                                             \
    ring[next++ % RING] =                                                                          \
        (record){start_ns, now_ns(), (intptr_t)__builtin_return_address(0), count, peer};          \
    return result

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    TIME(PMPI_Send(buf, count, datatype, dest, tag, comm), count, dest);
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    TIME(PMPI_Recv(buf, count, datatype, source, tag, comm, status), count, source);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    TIME(PMPI_Isend(buf, count, datatype, dest, tag, comm, request), count, dest);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    TIME(PMPI_Irecv(buf, count, datatype, source, tag, comm, request), count, source);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses)
{
    TIME(PMPI_Waitall(count, array_of_requests, array_of_statuses), count, 0);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    TIME(PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm), count, 0);
}
