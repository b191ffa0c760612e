/* overhead_compute SECONDS
 *
 * A compute-bound rank that times its own interruptions: it reads the clock all the time, and sums
 * the steps that took too long. That shows a loss far smaller than the drift of a machine's speed.
 * The work is spread over a tree of calls, so that the stacks are as deep and as many as an
 * application's. Each rank prints the share of the time that it lost, and its peak resident KiB. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "bench/overhead_resident.h"

enum { INTERRUPTED_NS = 1000, DEPTH = 16, FORKS = 6, FRAME_BYTES = 1024, READINGS = 500 };

static int64_t latest_ns, lost_ns;

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void watch_clock(void)
{
    for (int i = 0; i < READINGS; i++) {
        int64_t step_ns = now_ns() - latest_ns;
        latest_ns += step_ns;
        lost_ns += step_ns > INTERRUPTED_NS ? step_ns : 0;
    }
}

__attribute__((noinline)) static void descend(int depth)
{
    volatile char frame[FRAME_BYTES];
    frame[0] = 0;
    if (depth)
        descend(depth - 1);
    else
        watch_clock();
    if (depth && depth <= FORKS)
        descend(depth - 1);
    frame[0]++;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: overhead_compute SECONDS\n", stderr);
        return 2;
    }
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    int64_t start_ns = latest_ns = now_ns(), length_ns = (int64_t)(atof(argv[1]) * 1e9);
    while (latest_ns - start_ns < length_ns)
        descend(DEPTH);
    printf("result %f %ld\n", (double)lost_ns / (double)(latest_ns - start_ns),
           peak_resident_kib());
    MPI_Finalize();
    return 0;
}
