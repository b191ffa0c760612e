/* Four ranks, and a planted delay for each kind of wait. Each rank prints when it reached the call
 * in question ("PHASE RANK SECONDS"), so that the test knows the true waits on any machine. */
#include <mpi.h>
#include <mpitally.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { RANKS = 4, DELAY_US = 150000, LARGE_BYTES = 1 << 20 };

static int rank;
static char buffer[LARGE_BYTES];
static atomic_int *arrivals; /* in memory that the ranks share */
static struct {
    const char *name;
    double reached_seconds;
} phases[8];
static int phase_count;

/* The late rank's delay begins when all the others are here. */
static void begin_phase(const char *name, int late_rank)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == late_rank) {
        mpitally_region_begin(name);
        while (*arrivals < (phase_count + 1) * (RANKS - 1))
            usleep(1000);
        usleep(DELAY_US);
        mpitally_region_end(name);
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    phases[phase_count].name = name;
    phases[phase_count++].reached_seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    if (rank != late_rank)
        ++*arrivals;
}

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
    MPI_Win window;
    MPI_Aint size;
    int unit;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate_shared(sizeof *arrivals, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &arrivals, &window);
    MPI_Win_shared_query(window, 0, &size, &unit, &arrivals);
    if (rank == 0)
        *arrivals = 0;
    run_phases();
    MPI_Finalize();
    for (int i = 0; i < phase_count; i++)
        printf("%s %d %.9f\n", phases[i].name, rank, phases[i].reached_seconds);
    return 0;
}
