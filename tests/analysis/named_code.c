/* named_code MODE [UNITS]: programs whose functions, callers and groups are known. Work is planted
 * in milliseconds of the thread's CPU time. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#if __has_attribute(noclone)
#define APART __attribute__((noinline, noclone))
#else
#define APART __attribute__((noinline))
#endif

enum { STEPS = 10 };

static volatile double sink;
static int rank, size, units = 1;

static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The line keeps the compiler from making one function of two. */
#define WORK(ms)                                                                                   \
    for (double until = cpu_ms() + (ms); cpu_ms() < until;)                                        \
        for (int i = 0; i < 50000; i++)                                                            \
    (sink = sink * 0.5 + i + __LINE__)

APART static void forces(double ms)
{
    WORK(ms); /* in forces */
}

APART static void neighbours(double ms)
{
    WORK(ms);
}

APART static void format_numbers(double ms)
{
    WORK(ms);
}

APART static void write_state(double ms)
{
    format_numbers(ms / 2);
    usleep((useconds_t)(ms * 500));
    sink = 0;
}

APART static void sum_over_ranks(double *value)
{
    MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    sink = *value;
}

APART static void energy(double ms)
{
    double value = 1;
    forces(ms);
    sum_over_ranks(&value); /* for the energy */
    sink = value;
}

APART static void residual(double ms)
{
    double value = 1;
    neighbours(ms);
    sum_over_ranks(&value);
    sink = value;
}

static void layered(void)
{
    for (int step = 0; step < STEPS; step++) {
        energy(rank == 1 ? 40 : 10);
        residual(10);
        if (units > 1)
            write_state(10 * units);
    }
}

static void heavier(void)
{
    for (int step = 0; step < STEPS; step++)
        energy(rank == 1 ? 10 * units : 10);
}

/* Three calls, from a place that matters and one that does not. */
APART static void exchange(void)
{
    MPI_Request request;
    double in, out = 0;
    MPI_Irecv(&in, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Ssend(&out, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    sink = in;
}

static void halo(void)
{
    forces(3 * rank);
    exchange();
    for (int step = 0; step < 10 * STEPS; step++) {
        forces(5 * rank);
        exchange();
    }
}

static void touch(void)
{
    enum { PAGES = 10000 };
    size_t page = (size_t)getpagesize();
    volatile char *memory =
        mmap(NULL, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
    forces(100);
}

static void phases(void)
{
    forces(300);
    MPI_Barrier(MPI_COMM_WORLD);
    neighbours(300);
}

/* The ends of the line have one neighbour, the last rank has more work, and the first writes. */
static void uneven(void)
{
    for (int step = 0; step < STEPS; step++) {
        double value = 0;
        forces(rank == size - 1 ? 25 : 10);
        if (rank > 0)
            MPI_Recv(&value, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank < size - 1)
            MPI_Send(&value, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);
        if (rank > 0)
            MPI_Send(&value, 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
        for (int from = 1; rank == 0 && from < size; from++)
            MPI_Recv(&value, 1, MPI_DOUBLE, from, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 0)
            write_state(20);
    }
}

static void master(void)
{
    int task = 0;
    MPI_Bcast(&task, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < STEPS * (size - 1); i++) {
        MPI_Status status;
        MPI_Recv(&task, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        MPI_Send(&task, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
    }
    for (int step = 0; rank > 0 && step < STEPS; step++) {
        MPI_Send(&task, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(&task, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        forces(15);
    }
}

static void server(void)
{
    double value = 0;
    for (int step = 0; step < STEPS; step++) {
        for (int from = 0; rank == size - 1 && from < rank; from++) {
            MPI_Recv(&value, 1, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            write_state(8);
        }
        if (rank < size - 1) {
            forces(15);
            MPI_Send(&value, 1, MPI_DOUBLE, size - 1, 0, MPI_COMM_WORLD);
        }
    }
}

static void coupled(void)
{
    for (int step = 0; step < STEPS; step++) {
        (rank % 2 ? forces : neighbours)(15);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void odd_and_even(void)
{
    double value = 0;
    for (int step = 0; step < STEPS; step++) {
        forces(15);
        if (rank % 2)
            MPI_Send(&value, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&value, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void *help(void *unused)
{
    neighbours(30);
    return unused;
}

/* A new thread helps in each step. */
static void threads(void)
{
    for (int step = 0; step < STEPS; step++) {
        pthread_t helper;
        pthread_create(&helper, NULL, help, NULL);
        forces(60);
        pthread_join(helper, NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"layered", layered},
                 {"phases", phases},
                 {"uneven", uneven},
                 {"master", master},
                 {"server", server},
                 {"coupled", coupled},
                 {"heavier", heavier},
                 {"halo", halo},
                 {"touch", touch},
                 {"threads", threads},
                 {"odd_and_even", odd_and_even}};
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    units = argc > 2 ? atoi(argv[2]) : 1;
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            modes[i].run();
    MPI_Finalize();
    return 0;
}
