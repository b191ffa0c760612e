/* A planted delay for each kind of wait at neighbourhood collectives and one-sided calls. */
#include "planted.h"

#if MPI_VERSION < 4
#include <mpi-ext.h>
#define MPI_Neighbor_allgather_init MPIX_Neighbor_allgather_init
#endif

static int one = 1, received[2];

/* Data flows round a ring one way, so only the next rank waits for the late one. */
static void run_neighbors(void)
{
    MPI_Comm ring;
    MPI_Request request;
    int source = (rank + RANKS - 1) % RANKS, destination = (rank + 1) % RANKS;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &source, &one, 1, &destination, &one,
                                   MPI_INFO_NULL, 0, &ring);
    begin_phase("blocking", 0);
    MPI_Neighbor_alltoall(&one, 1, MPI_INT, received, 1, MPI_INT, ring);

    begin_phase("nonblocking", 1);
    MPI_Ineighbor_allgather(&one, 1, MPI_INT, received, 1, MPI_INT, ring, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Neighbor_allgather_init(&one, 1, MPI_INT, received, 1, MPI_INT, ring, MPI_INFO_NULL,
                                &request);
    begin_phase("persistent", 2);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void add_one(int target, MPI_Win window)
{
    MPI_Accumulate(&one, 1, MPI_INT, target, 0, 1, MPI_INT, MPI_SUM, window);
}

/* Rank 1 holds rank 0's lock while it is late, and rank 2 wants it. */
static void run_lock(MPI_Win window)
{
    if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Get(received, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_flush(0, window);
    }
    begin_phase("lock", 1);
    if (rank == 2) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
        add_one(0, window);
    }
    if (rank == 1 || rank == 2)
        MPI_Win_unlock(0, window);
}

static void run_phases(void)
{
    static int exposed;
    MPI_Win window;
    run_neighbors();
    MPI_Win_create(&exposed, sizeof exposed, sizeof exposed, MPI_INFO_NULL, MPI_COMM_WORLD,
                   &window);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    add_one((rank + 1) % RANKS, window);
    begin_phase("fence", 3);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);

    MPI_Barrier(MPI_COMM_WORLD);
    run_lock(window);

    /* The target must have left the barrier before it is asked for anything. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, window);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 3)
        arrivals[1] = 1;
    while (!arrivals[1])
        usleep(1000);
    arrive("flush", 3);
    if (rank == 0) {
        add_one(3, window);
        MPI_Win_flush_all(window);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    return run_planted(argc, argv, run_phases);
}
