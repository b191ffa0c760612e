/* Two ranks make mistakes, and report each call's error class and how often the handler ran. */
#include "common.h"

enum { TRUNCATED = 1 };

static int handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    handled++;
}

static void tell(const char *call, int code)
{
    int error_class;
    PMPI_Error_class(code, &error_class);
    fprintf(report(), "%d %d %s\n", error_class, handled, call);
    handled = 0;
}

#define TRY(call) tell(#call, call)

static void refused_messages(void)
{
    MPI_Request request, none = MPI_REQUEST_NULL;
    MPI_Datatype uncommitted;
    int flag, index;
    MPI_Type_contiguous(2, MPI_INT, &uncommitted);
    TRY(MPI_Send(out, 1, MPI_INT, 99, 0, WORLD));
    TRY(MPI_Send(out, 1, MPI_INT, -99, 0, WORLD));
    TRY(MPI_Send(out, -1, MPI_INT, 0, 0, WORLD));
    TRY(MPI_Send(out, 1, MPI_INT, 0, -7, WORLD));
    TRY(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
    TRY(MPI_Send(out, 1, uncommitted, 0, 0, WORLD));
    TRY(MPI_Send(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    TRY(MPI_Send(out, 0, MPI_DATATYPE_NULL, MPI_PROC_NULL, 0, WORLD));
    TRY(MPI_Isend(out, 1, MPI_INT, 99, 0, WORLD, &request));
    TRY(MPI_Isend(out, 1, MPI_INT, 0, 0, WORLD, NULL));
    TRY(MPI_Irecv(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_NULL, &request));
    TRY(MPI_Recv(in, 1, MPI_INT, 99, 0, WORLD, MPI_STATUS_IGNORE));
    TRY(MPI_Recv_init(in, -1, MPI_INT, 0, 0, WORLD, &request));
    TRY(MPI_Sendrecv(out, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 99, 0, WORLD, MPI_STATUS_IGNORE));
    TRY(MPI_Iprobe(99, 0, WORLD, &flag, MPI_STATUS_IGNORE));
    TRY(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    TRY(MPI_Test(&none, NULL, MPI_STATUS_IGNORE));
    TRY(MPI_Waitall(-1, &none, MPI_STATUSES_IGNORE));
    TRY(MPI_Waitall(1, NULL, MPI_STATUSES_IGNORE));
    TRY(MPI_Waitany(1, &none, NULL, MPI_STATUS_IGNORE));
    TRY(MPI_Waitany(0, NULL, &index, MPI_STATUS_IGNORE));
    TRY(MPI_Testany(1, &none, &index, &flag, MPI_STATUS_IGNORE));
    TRY(MPI_Start(&none));
    TRY(MPI_Cancel(&none));
    TRY(MPI_Request_free(&none));
}

/* Only rank 0 makes these, so they must not count in its order of collectives. */
static void refused_collectives(void)
{
    MPI_Comm none = MPI_COMM_NULL, world = WORLD;
    MPI_Datatype predefined = MPI_INT;
    MPI_Win no_window = MPI_WIN_NULL;
    const int zeros[] = {0, 0}, negative[] = {-1, -1};
    TRY(MPI_Barrier(MPI_COMM_NULL));
    TRY(MPI_Bcast(in, 1, MPI_INT, 99, WORLD));
    TRY(MPI_Bcast(in, 1, MPI_DATATYPE_NULL, 0, WORLD));
    TRY(MPI_Allreduce(out, in, 1, MPI_INT, MPI_OP_NULL, WORLD));
    TRY(MPI_Gatherv(out, 1, MPI_INT, in, NULL, NULL, MPI_INT, 99, WORLD));
    TRY(MPI_Alltoallv(out, negative, zeros, MPI_INT, in, zeros, zeros, MPI_INT, WORLD));
#ifdef OPEN_MPI /* MPICH crashes on these */
    TRY(MPI_Allreduce(out, in, -1, MPI_INT, MPI_SUM, WORLD));
    TRY(MPI_Alltoallv(out, NULL, NULL, MPI_INT, in, NULL, NULL, MPI_INT, WORLD));
    TRY(MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, WORLD));
#endif
    TRY(MPI_Comm_dup(MPI_COMM_NULL, &none));
    TRY(MPI_Comm_free(&none));
    TRY(MPI_Comm_free(&world));
    TRY(MPI_Type_free(&predefined));
    TRY(MPI_Put(out, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_WIN_NULL));
    TRY(MPI_Win_free(&no_window));
    TRY(MPI_File_write(MPI_FILE_NULL, out, 1, MPI_INT, MPI_STATUS_IGNORE));
}

static void truncated_receives(int level)
{
    MPI_Request requests[2];
    int index;
    TRY(MPI_Recv(in, 4, MPI_BYTE, MPI_ANY_SOURCE, TRUNCATED, WORLD, MPI_STATUS_IGNORE));
    MPI_Irecv(in, 4, MPI_BYTE, 0, TRUNCATED, WORLD, &requests[0]);
    TRY(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
    MPI_Irecv(in, 4, MPI_BYTE, MPI_ANY_SOURCE, TRUNCATED, WORLD, &requests[1]);
    TRY(MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE));
    MPI_Irecv(in, 4, MPI_BYTE, 0, TRUNCATED, WORLD, &requests[0]);
    MPI_Irecv(in + 16, 100, MPI_BYTE, 0, TRUNCATED, WORLD, &requests[1]);
    for (int over = 0; !over;)
        PMPI_Request_get_status(requests[1], &over, MPI_STATUS_IGNORE);
    /* At the highest level, Open MPI 4.1 hangs in a Waitall on a request that has failed. */
    if (level == MPI_THREAD_MULTIPLE)
        TRY(MPI_Waitsome(2, requests, &index, (int[2]){0}, MPI_STATUSES_IGNORE));
    else
        TRY(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    TRY(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    TRY(MPI_Recv(in, 100, MPI_BYTE, 0, TRUNCATED, WORLD, MPI_STATUS_IGNORE));
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    start(level_of(argc, argv));
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    if (rank == 0) {
        refused_messages();
        refused_collectives();
        for (int bytes = 11; bytes <= 16; bytes++)
            MPI_Send(out, bytes, MPI_BYTE, 1, TRUNCATED, WORLD);
    } else {
        truncated_receives(level_of(argc, argv));
    }
    MPI_Barrier(WORLD);
    return MPI_Finalize();
}
