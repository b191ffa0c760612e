/* A planted delay for each kind of wait at messages and collectives. */
#include "planted.h"

enum { LARGE_BYTES = 1 << 20 };

static char buffer[LARGE_BYTES];

static void send_to(int peer, int bytes)
{
    MPI_Send(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
}

static void receive_from(int peer)
{
    MPI_Recv(buffer, LARGE_BYTES, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void poll_for(int peer)
{
    MPI_Request request;
    MPI_Irecv(buffer, 1, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void run_phases(void)
{
    begin_phase("sender", 0);
    if (rank == 0)
        send_to(1, 1);
    if (rank == 1)
        receive_from(0);

    begin_phase("receiver", 3);
    if (rank == 2)
        send_to(3, LARGE_BYTES);
    if (rank == 3)
        receive_from(2);

    begin_phase("collective", 2);
    MPI_Allreduce(MPI_IN_PLACE, buffer, 1, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);

    begin_phase("polls", 1);
    if (rank == 1)
        send_to(0, 1);
    if (rank == 0)
        poll_for(1);

    begin_phase("chain", 3);
    if (rank < 3)
        receive_from(rank + 1);
    if (rank > 0)
        send_to(rank - 1, 1);

    begin_phase("finalize", 1);
}

int main(int argc, char **argv)
{
    return run_planted(argc, argv, run_phases);
}
