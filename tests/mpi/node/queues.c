/* Rank 1 has 5 messages that it did not expect, and later 3 receives that nothing has matched. */
#include <mpi.h>
#include <stddef.h>

enum { UNEXPECTED = 5, POSTED = 3, EARLY = 1, LAST = 2, LATE = 3 };

static void send_tags(int tag, int count)
{
    for (int i = 0; i < count; i++)
        MPI_Send(NULL, 0, MPI_INT, 1, tag, MPI_COMM_WORLD);
}

static void receive_tags(int tag, int count)
{
    for (int i = 0; i < count; i++)
        MPI_Recv(NULL, 0, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, level, level_later;
    MPI_Request requests[POSTED];
    MPI_Status statuses[POSTED];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        send_tags(EARLY, UNEXPECTED);
        send_tags(LAST, 1);
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        send_tags(LATE, POSTED);
    } else {
        receive_tags(LAST, 1);
        receive_tags(EARLY, UNEXPECTED);
        for (int i = 0; i < POSTED; i++)
            MPI_Irecv(NULL, 0, MPI_INT, 0, LATE, MPI_COMM_WORLD, &requests[i]);
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Waitall(POSTED, requests, statuses);
    }
    MPI_Query_thread(&level_later);
    MPI_Finalize();
    return level_later != level;
}
