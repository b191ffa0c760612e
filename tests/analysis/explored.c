/* Two ranks, of which rank 1 has more work, and rank 0 sleeps once. With an argument, rank 1 then
 * sleeps for ever ("sleep"), computes for ever ("spin") or crashes ("crash"), while rank 0 waits.
 */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 20, HALO_BYTES = 4096, HALO_TAG = 42, USUAL_MS = 8, EXTRA_MS = 24 };

#define APART __attribute__((noinline))

static volatile double sum;
static volatile int calls;

static double ms_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

APART static void usual_work(double ms)
{
    for (double end = ms_on(CLOCK_THREAD_CPUTIME_ID) + ms; ms_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 50000; i++)
            sum += i;
}

APART static void extra_work(double ms)
{
    for (double end = ms_on(CLOCK_THREAD_CPUTIME_ID) + ms; ms_on(CLOCK_THREAD_CPUTIME_ID) < end;) {
        /* clang-format off */
        for (int i = 0; i < 50000; i++) sum -= i; /* the hot line <b>&amp; */
        /* clang-format on */
    }
}

APART static void doze(unsigned ms)
{
    usleep(1000 * ms); /* the sleep */
    calls++;
}

APART static void swap_halo(int rank)
{
    static char halo[HALO_BYTES];
    if (rank == 1)
        MPI_Send(halo, HALO_BYTES, MPI_CHAR, 0, HALO_TAG, MPI_COMM_WORLD);
    else
        MPI_Recv(halo, HALO_BYTES, MPI_CHAR, 1, HALO_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    calls++;
}

APART static void go_wrong(const char *how)
{
    while (strcmp(how, "sleep") == 0)
        doze(100000); /* the call that sleeps */
    extra_work(strcmp(how, "spin") == 0 ? 1e6 : 400);
    raise(SIGSEGV);
}

int main(int argc, char **argv)
{
    int rank;
    double extra_ms = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < STEPS; step++) {
        if (rank == 1 && argc > 1)
            go_wrong(argv[1]);
        usual_work(USUAL_MS);
        double begun_ms = ms_on(CLOCK_MONOTONIC);
        if (rank == 1)
            extra_work(EXTRA_MS);
        extra_ms += ms_on(CLOCK_MONOTONIC) - begun_ms;
        swap_halo(rank);
    }
    if (rank == 0)
        doze(150);
    else
        printf("%f\n", extra_ms / 1e3);
    MPI_Finalize();
    return 0;
}

/* Far from any line that runs: no report holds this. */
