/* Two ranks run code of their own inside MPI: an error handler that jumps out, a generalized
 * request that posts a receive, and attributes that make collective calls. Rank 1 reports by how
 * much its heap grew over many jumps. */
#include <malloc.h>
#include <setjmp.h>

#include "common.h"

enum { KEPT = 1, TRUNCATED, NESTED };
enum { LONG = 40, ROUNDS = 1000 };

static jmp_buf escape;

static void jump(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    longjmp(escape, 1);
}

#define FAILS(call)                                                                                \
    do {                                                                                           \
        if (!setjmp(escape)) {                                                                     \
            call;                                                                                  \
            CHECK(!"returned");                                                                    \
        }                                                                                          \
    } while (0)

/* MPI refuses these calls, and the receives that they name go on. */
static void jump_out_of_waits(int count)
{
    MPI_Request requests[LONG];
    for (int i = 0; i < count; i++)
        MPI_Irecv(in + i * LONG, LONG, MPI_BYTE, rank, KEPT, WORLD, &requests[i]);
    FAILS(MPI_Waitany(count, requests, NULL, MPI_STATUS_IGNORE));
    FAILS(MPI_Testall(count, requests, NULL, MPI_STATUSES_IGNORE));
    FAILS(MPI_Test(requests, NULL, MPI_STATUS_IGNORE));
    FAILS(MPI_Startall(count, requests));
    for (int i = 0; i < count; i++)
        MPI_Send(out, i, MPI_BYTE, rank, KEPT, WORLD);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

/* These end the receive, whose handle then goes to the next. */
static void jump_out_of_receives(void)
{
    MPI_Request request;
    MPI_Message message;
    for (int i = 0; rank == 0 && i < 3; i++)
        MPI_Ssend(out, 5 + i, MPI_BYTE, 1, TRUNCATED, WORLD);
    if (rank == 0)
        return;
    MPI_Irecv(in, 4, MPI_BYTE, 0, TRUNCATED, WORLD, &request);
    FAILS(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Mprobe(0, TRUNCATED, WORLD, &message, MPI_STATUS_IGNORE);
    FAILS(MPI_Mrecv(in, 4, MPI_BYTE, &message, MPI_STATUS_IGNORE));
    MPI_Irecv(in, 9, MPI_BYTE, 0, TRUNCATED, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Only one rank makes them, so they must not count in its order of collectives. */
static void jump_out_of_collectives(void)
{
    MPI_Request request;
    MPI_Comm world = WORLD;
    FAILS(MPI_Bcast(in, 1, MPI_INT, 99, WORLD));
    FAILS(MPI_Ibcast(in, 1, MPI_INT, 99, WORLD, &request));
    FAILS(MPI_Comm_free(&world));
}

static MPI_Request posted_inside = MPI_REQUEST_NULL;

static int post_inside(void *state, MPI_Status *status)
{
    (void)state;
    if (posted_inside == MPI_REQUEST_NULL)
        MPI_Irecv(in + 16, 16, MPI_BYTE, rank, NESTED, WORLD, &posted_inside);
    return PMPI_Status_set_cancelled(status, 0);
}

static int free_nothing(void *state)
{
    return state ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int cancel_nothing(void *state, int complete)
{
    (void)complete;
    return free_nothing(state);
}

/* The callback gets the handle that the same call has just freed. */
static void reenter(void)
{
    MPI_Request requests[2];
    int indices[2];
    MPI_Irecv(in, 16, MPI_BYTE, rank, NESTED, WORLD, &requests[0]);
    MPI_Send(out, 3, MPI_BYTE, rank, NESTED, WORLD);
    MPI_Grequest_start(post_inside, free_nothing, cancel_nothing, NULL, &requests[1]);
    MPI_Grequest_complete(requests[1]);
    for (int count = 0; count != MPI_UNDEFINED;)
        MPI_Waitsome(2, requests, &count, indices, (MPI_Status[2]){0});
    MPI_Send(out, 4, MPI_BYTE, rank, NESTED, WORLD);
    MPI_Wait(&posted_inside, MPI_STATUS_IGNORE);
}

static int synchronize(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    return MPI_Barrier(comm);
}

static void collective_in_release(void)
{
    MPI_Comm copy;
    int key;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, synchronize, &key, NULL);
    MPI_Comm_set_attr(copy, key, NULL);
    MPI_Comm_free(&copy);
}

static long heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    start(level_of(argc, argv));
    collective_in_release();
    reenter();
    MPI_Comm_create_errhandler(jump, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    long before = 0;
    for (int round = 0; round < ROUNDS; round++) {
        before = round == ROUNDS / 10 ? heap_bytes() : before;
        if (rank == 1)
            jump_out_of_waits(round % 50 ? 2 : LONG);
        if (rank == 1)
            jump_out_of_collectives();
        jump_out_of_receives();
    }
    fprintf(report(), "%ld\n", heap_bytes() - before);
    MPI_Barrier(WORLD);
    return MPI_Finalize();
}
