/* Time in MPI itself, and cores that are not the job's alone. */
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>

#include "planted.h"

WORK(locked_work)
WORK(target_work)

#define KEPT __attribute__((noinline)) static

KEPT void swap_field(int bytes)
{
    static char out[32 << 20], in[sizeof out];
    out[0] = 1;
    MPI_Sendrecv(out, bytes, MPI_CHAR, rank ^ 1, 0, in, bytes, MPI_CHAR, rank ^ 1, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void large_messages(void)
{
    for (int step = 0; step < 60; step++) {
        usual_work(3);
        swap_field(is_fixed ? 8 : 32 << 20);
    }
}

KEPT void dot_product(int count)
{
    static double values[4000];
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

static void many_reductions(void)
{
    for (int step = 0; step < 30; step++) {
        usual_work(5);
        for (int i = 0; i < (is_fixed ? 1 : 4000); i++)
            dot_product(is_fixed ? 4000 : 1);
    }
}

KEPT void send_cell(int count)
{
    static double out[20000], in[20000];
    if (rank == 0)
        MPI_Send(out, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(in, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void tiny_messages(void)
{
    for (int step = 0; step < 30; step++) {
        usual_work(8);
        for (int i = 0; i < (is_fixed ? 1 : 10000); i++)
            send_cell(is_fixed ? 10000 : 1);
    }
}

KEPT void look_for_orders(void)
{
    int has_one;
    for (double end = cpu_ms() + 10; cpu_ms() < end;)
        for (int i = 0; i < 100; i++)
            MPI_Iprobe(MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, &has_one, MPI_STATUS_IGNORE);
}

static void polling(void)
{
    for (int step = 0; step < 30; step++) {
        usual_work(8);
        if (!is_fixed)
            look_for_orders();
        synchronise();
    }
}

static void window_lock(void)
{
    int *counter;
    MPI_Win window;
    MPI_Win_allocate(sizeof *counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &window);
    for (int step = 0; step < 10; step++) {
        MPI_Win_lock(is_fixed ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Win_flush(0, window);
        locked_work(25);
        MPI_Win_unlock(0, window);
    }
    MPI_Win_free(&window);
}

/* Rank 1's fetch is answered only when rank 0 next calls MPI. */
static void late_target(void)
{
    static int counter, fetched, has_one;
    MPI_Win window;
    MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_lock_all(0, window);
    for (int step = 0; step < 10; step++) {
        if (rank == 1) {
            usual_work(5);
            MPI_Get(&fetched, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
            MPI_Win_flush(0, window);
            usual_work(25);
        }
        for (int part = 0; rank == 0 && part < 60; part++) {
            target_work(0.5);
            if (is_fixed)
                MPI_Iprobe(1, 0, MPI_COMM_WORLD, &has_one, MPI_STATUS_IGNORE);
        }
        synchronise();
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void bind_to(int index)
{
    cpu_set_t allowed, one;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&one);
    index %= CPU_COUNT(&allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && index-- == 0)
            CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

static void loop(int steps, double ms)
{
    for (int step = 0; step < steps; step++) {
        usual_work(ms);
        synchronise();
    }
}

static void ranks_on_one_core(void)
{
    bind_to(is_fixed ? rank : 0);
    loop(100, 0.1);
}

/* A process on the rank's CPU, which ends with the rank. */
static void start_neighbour(double busy_ms, int idle_ms)
{
    if (is_fixed || fork() != 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(60);
    for (;; usleep(1000 * idle_ms))
        usual_work(busy_ms);
}

static void busy_neighbour(void)
{
    bind_to(rank);
    if (rank == 1)
        start_neighbour(1000, 0);
    loop(30, 10);
}

static void daemons(void)
{
    bind_to(rank);
    start_neighbour(2.4, 15 + 2 * rank);
    loop(500, 1);
}

int main(int argc, char **argv)
{
    static const program programs[] = {{"large_messages", large_messages},
                                       {"many_reductions", many_reductions},
                                       {"tiny_messages", tiny_messages},
                                       {"polling", polling},
                                       {"window_lock", window_lock},
                                       {"late_target", late_target},
                                       {"ranks_on_one_core", ranks_on_one_core},
                                       {"busy_neighbour", busy_neighbour},
                                       {"daemons", daemons},
                                       {0}};
    return run_program(argc, argv, programs);
}
