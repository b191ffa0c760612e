/* Four ranks that do one of everything that a viewer shows. The first argument names a region.
 * With a second, rank 1 dies while rank 0 waits for it. */
#include <mpi.h>
#include <mpitally.h>
#include <pthread.h>
#include <signal.h>

enum { STEPS = 10, RING_BYTES = 1000, INNER_VISITS = 500 };
enum { RING_TAG = 1, THREAD_TAG, POLL_TAG, INTER_TAG, BRIDGE_TAG };

static int rank;

static void ring_step(void)
{
    static char out[RING_BYTES], in[RING_BYTES];
    MPI_Request requests[2];
    MPI_Status statuses[2];
    mpitally_region_begin("step");
    for (int i = 0; i < INNER_VISITS; i++) {
        mpitally_region_begin("inner");
        mpitally_region_end("inner");
    }
    MPI_Irecv(in, RING_BYTES, MPI_CHAR, (rank + 3) % 4, RING_TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Issend(out, RING_BYTES, MPI_CHAR, (rank + 1) % 4, RING_TAG, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Barrier(MPI_COMM_WORLD);
    mpitally_region_end("step");
}

/* Rank 0 posts a receive, and another of its threads completes it. */
static void *wait_for(void *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
    return NULL;
}

static void use_a_thread(void)
{
    int value = 0;
    MPI_Request request;
    pthread_t thread;
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, THREAD_TAG, MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, THREAD_TAG, MPI_COMM_WORLD, &request);
        pthread_create(&thread, NULL, wait_for, &request);
        pthread_join(thread, NULL);
    }
}

/* The halves are {2, 0} and {3, 1}, in that order. */
static void use_communicators(const char *name)
{
    int value = 0;
    MPI_Comm half, bridge;
    MPI_Request request;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    MPI_Comm_set_name(half, name);
    MPI_Bcast(&value, 1, MPI_INT, 0, half);
    MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, half, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 3 - rank % 2, BRIDGE_TAG, &bridge);
    if (rank == 2)
        MPI_Send(&value, 1, MPI_INT, 1, INTER_TAG, bridge);
    if (rank == 1)
        MPI_Recv(&value, 1, MPI_INT, 0, INTER_TAG, bridge, MPI_STATUS_IGNORE);
}

/* Rank 0 is inside its call once its message has come. */
static void die(void)
{
    int out = 0, in;
    if (rank == 0)
        MPI_Sendrecv(&out, 1, MPI_INT, 1, 0, &in, 1, MPI_INT, 1, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    MPI_Recv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    int level, found;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 2)
        die();
    mpitally_region_begin(argv[1]);
    for (int step = 0; step < STEPS; step++)
        ring_step();
    mpitally_region_end(argv[1]);
    for (int i = 0; i < 7; i++)
        MPI_Iprobe(0, POLL_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    use_a_thread();
    use_communicators(argv[1]);
    MPI_Finalize();
    return 0;
}
