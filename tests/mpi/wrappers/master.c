/* A master halfway through an array of 5,000 receives completes 300 more, one at a time. */
#include "common.h"

enum { COUNT = 5000, STEPS = 300 };

static MPI_Request requests[COUNT];

static void take(int steps)
{
    for (int index; steps; steps--) {
        MPI_Send(out, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF);
        MPI_Waitany(COUNT, requests, &index, MPI_STATUS_IGNORE);
    }
}

__attribute__((noinline)) static void measured_loop(void)
{
    take(STEPS);
}

int main(int argc, char **argv)
{
    start(level_of(argc, argv));
    for (int i = 0; i < COUNT / 2; i++)
        requests[i] = MPI_REQUEST_NULL;
    for (int i = COUNT / 2; i < COUNT; i++)
        MPI_Irecv(in, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, &requests[i]);
    take(1);
    measured_loop();
    for (int i = COUNT / 2 + 1 + STEPS; i < COUNT; i++)
        MPI_Send(out, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    return MPI_Finalize();
}
