/* overhead PATTERN STEPS [WIDTH]
 *
 * Times a whole loop of MPI calls. Rank 0 prints the slowest rank's nanoseconds a step and its own
 * peak resident KiB. With OVERHEAD_DIE set, the ranks are killed at the end and leave spools. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/overhead_resident.h"

enum { MAX_THREADS = 64, MAX_COMMS = 1000, MAX_REQUESTS = 100000 };

static int rank, size, width;
static long steps;
static MPI_Comm comms[MAX_COMMS];
static MPI_Request window[MAX_REQUESTS];
static double inbox[MAX_REQUESTS];

static void send_to_nobody(void)
{
    double value = 0;
    for (long i = 0; i < steps; i++)
        MPI_Send(&value, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

/* A step is one way. */
static void ping_pong(void)
{
    double value = 0;
    for (long i = 0; i < steps; i++) {
        if (i % 2 == rank)
            MPI_Send(&value, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&value, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void halo(void)
{
    int left = (rank + size - 1) % size, right = (rank + 1) % size;
    double edges[4] = {0}, sum;
    MPI_Request requests[4];
    for (long i = 0; i < steps; i++) {
        MPI_Irecv(&edges[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&edges[1], 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(&edges[2], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Isend(&edges[3], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        MPI_Allreduce(&edges[0], &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

static void *send_from_thread(void *barrier)
{
    send_to_nobody();
    pthread_barrier_wait(barrier); /* so that all are resident at once */
    return NULL;
}

static void send_from_threads(void)
{
    pthread_t threads[MAX_THREADS];
    pthread_barrier_t barrier;
    int count = width;
    pthread_barrier_init(&barrier, NULL, count);
    for (int i = 1; i < count; i++)
        pthread_create(&threads[i], NULL, send_from_thread, &barrier);
    send_from_thread(&barrier);
    for (int i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void post_window(void)
{
    for (int i = 0; i < width; i++)
        MPI_Irecv(&inbox[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &window[i]);
}

/* Completes the oldest of `width` outstanding receives and posts another. */
static void roll_window(void)
{
    double value = 0;
    for (long i = 0, oldest = 0; i < steps; i++, oldest = (oldest + 1) % width) {
        MPI_Send(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
        MPI_Wait(&window[oldest], MPI_STATUS_IGNORE);
        MPI_Irecv(&inbox[oldest], 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &window[oldest]);
    }
}

static void drain_window(void)
{
    double value = 0;
    for (int i = 0; i < width; i++)
        MPI_Send(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
    MPI_Waitall(width, window, MPI_STATUSES_IGNORE);
}

static void make_comms(void)
{
    for (int i = 0; i < width; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
}

static void visit_comms(void)
{
    double out = 0, in;
    for (long i = 0; i < steps; i++)
        MPI_Sendrecv(&out, 1, MPI_DOUBLE, 0, 0, &in, 1, MPI_DOUBLE, 0, 0, comms[i % width],
                     MPI_STATUS_IGNORE);
}

static void nothing(void)
{
}

typedef struct {
    const char *name;
    void (*before)(void), (*loop)(void), (*after)(void);
    int max_width;
} pattern;

static const pattern patterns[] = {
    {"empty", nothing, nothing, nothing, 1},
    {"null", nothing, send_to_nobody, nothing, 1},
    {"pingpong", nothing, ping_pong, nothing, 1},
    {"halo", nothing, halo, nothing, 1},
    {"threads", nothing, send_from_threads, nothing, MAX_THREADS},
    {"requests", post_window, roll_window, drain_window, MAX_REQUESTS},
    {"comms", make_comms, visit_comms, nothing, MAX_COMMS},
};

/* Callgrind counts inside this function alone. */
__attribute__((noinline)) static double measured_loop(const pattern *chosen)
{
    double start = PMPI_Wtime();
    chosen->loop();
    return PMPI_Wtime() - start;
}

int main(int argc, char **argv)
{
    const pattern *chosen = NULL;
    for (size_t i = 0; argc > 2 && i < sizeof patterns / sizeof *patterns; i++)
        if (!strcmp(argv[1], patterns[i].name))
            chosen = &patterns[i];
    width = argc > 3 ? atoi(argv[3]) : 1;
    if (!chosen || width < 1 || width > chosen->max_width) {
        fputs("usage: overhead PATTERN STEPS [WIDTH]\n", stderr);
        return 2;
    }
    steps = atol(argv[2]);
    int provided;
    if (width > 1 && chosen->loop == send_from_threads)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    chosen->before();
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = measured_loop(chosen), slowest;
    chosen->after();
    MPI_Allreduce(&seconds, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("result %f %ld\n", slowest * 1e9 / (steps ? steps : 1), peak_resident_kib());
    if (getenv("OVERHEAD_DIE")) {
        fflush(stdout);
        MPI_Barrier(MPI_COMM_WORLD);
        raise(SIGKILL);
    }
    MPI_Finalize();
    return 0;
}
