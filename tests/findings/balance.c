/* Ranks that wait for each other's work, and some that do not. */
#include <signal.h>

#include "planted.h"

WORK(extra_work)
WORK(first_phase)
WORK(second_phase)
WORK(long_range)

static void healthy(void)
{
    for (int step = 0; step < 30; step++) {
        usual_work(15);
        synchronise();
    }
}

static void exchange_halo(void)
{
    char out[4096] = {0}, in[sizeof out];
    for (int side = 1; side >= -1; side -= 2)
        MPI_Sendrecv(out, sizeof out, MPI_CHAR, (rank + ranks + side) % ranks, 0, in, sizeof in,
                     MPI_CHAR, (rank + ranks - side) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void healthy_halo(void)
{
    for (int step = 0; step < 60; step++) {
        first_phase(5);
        exchange_halo();
        second_phase(3);
        exchange_halo();
    }
}

static void healthy_without_calls(void)
{
    usual_work(400);
}

static void heavy_rank(void)
{
    for (int step = 0; step < 30; step++) {
        usual_work(6);
        extra_work(is_fixed ? 12.0 / ranks : rank == ranks - 1 ? 12 : 0);
        synchronise();
    }
}

/* Steps are far shorter than the time between samples, and a local call is in each. */
static void heavy_rank_in_short_steps(void)
{
    for (int step = 0; step < 1000; step++) {
        extra_work(is_fixed ? 0.25 : rank == 0 ? 0.45 : 0.05);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        usual_work(0.1);
        exchange_halo();
    }
}

static void heavy_rank_without_calls(void)
{
    extra_work(is_fixed ? 300 : rank == 1 ? 500 : 100);
}

static void moving(void)
{
    for (int step = 0; step < 40; step++) {
        usual_work(4);
        extra_work(is_fixed ? 10.0 / ranks : step % ranks == rank ? 10 : 0);
        synchronise();
    }
}

static void moving_in_halo(void)
{
    for (int step = 0; step < 40; step++) {
        usual_work(4);
        extra_work(is_fixed ? 10.0 / ranks : step / 5 % ranks == rank ? 10 : 0);
        exchange_halo();
    }
}

static void phases_that_cancel(void)
{
    for (int step = 0; step < 20; step++) {
        first_phase(is_fixed ? 9 : rank == 0 ? 15 : 3);
        synchronise();
        second_phase(is_fixed ? 9 : rank == 0 ? 3 : 15);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void chain(void)
{
    for (int step = 0; step < 20; step++) {
        if (is_fixed)
            extra_work(12);
        if (rank > 0)
            MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (!is_fixed)
            extra_work(12);
        if (rank < ranks - 1)
            MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
        synchronise();
    }
}

static void serve_long_range(void)
{
    for (int step = 0; step < 30; step++) {
        for (int client = 0; client < ranks - 1; client++)
            MPI_Recv(NULL, 0, MPI_INT, client, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        long_range(is_fixed ? 12 : 18);
        for (int client = 0; client < ranks - 1; client++)
            MPI_Send(NULL, 0, MPI_INT, client, 1, MPI_COMM_WORLD);
    }
}

static void groups(void)
{
    for (int step = 0; step < 30 && rank < ranks - 1; step++) {
        MPI_Send(NULL, 0, MPI_INT, ranks - 1, 0, MPI_COMM_WORLD);
        usual_work(is_fixed ? 12 : 6);
        MPI_Recv(NULL, 0, MPI_INT, ranks - 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == ranks - 1)
        serve_long_range();
}

static void crash(void)
{
    usual_work(100);
    synchronise();
    if (rank == 1) {
        extra_work(100);
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    synchronise();
}

static void end_launcher(int unused)
{
    (void)unused;
    kill(getppid(), SIGTERM);
}

/* Both receive first, until a time limit. */
static void deadlock(void)
{
    signal(SIGALRM, end_launcher);
    alarm(rank == 0 ? 2 : 0);
    MPI_Recv(NULL, 0, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const program programs[] = {{"healthy", healthy},
                                       {"healthy_halo", healthy_halo},
                                       {"healthy_without_calls", healthy_without_calls},
                                       {"heavy_rank", heavy_rank},
                                       {"heavy_rank_in_short_steps", heavy_rank_in_short_steps},
                                       {"heavy_rank_without_calls", heavy_rank_without_calls},
                                       {"moving", moving},
                                       {"moving_in_halo", moving_in_halo},
                                       {"phases_that_cancel", phases_that_cancel},
                                       {"chain", chain},
                                       {"groups", groups},
                                       {"crash", crash},
                                       {"deadlock", deadlock},
                                       {0}};
    return run_program(argc, argv, programs);
}
