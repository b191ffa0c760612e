/* Time that goes to files, sleep, memory, or to some of the steps. */
#include <fcntl.h>

#include "planted.h"

WORK(build_mesh)
WORK(search_list)
WORK(remesh)
WORK(extra_work)

#define KEPT __attribute__((noinline)) static

/* Writes for that much CPU time, over the same 4 MiB. */
KEPT void write_checkpoint(double ms)
{
    static char block[1 << 20];
    char name[32];
    snprintf(name, sizeof name, "checkpoint.%d", rank);
    int file = open(name, O_WRONLY | O_CREAT, 0600);
    double end = cpu_ms() + ms;
    for (long i = 0; cpu_ms() < end; i++)
        if (pwrite(file, block, sizeof block, i % 4 * (long)sizeof block) < 0)
            abort();
    close(file);
}

KEPT void write_table(double ms)
{
    char name[32];
    snprintf(name, sizeof name, "table.%d", rank);
    FILE *file = fopen(name, "w");
    for (double end = cpu_ms() + ms; cpu_ms() < end;)
        for (int i = 0; i < 200; i++)
            fprintf(file, "%.17g\n", end / (i + 3));
    fclose(file);
}

KEPT void wait_for_licence(int ms)
{
    if (usleep(1000 * ms) != 0)
        abort();
}

KEPT void remember_history(void)
{
    static char *volatile latest;
    latest = malloc(4 << 20);
    memset(latest, 1, 4 << 20);
}

static void checkpoints(void)
{
    for (int step = 1; step <= 30; step++) {
        usual_work(8);
        if (rank == 0 && step % 5 == 0 && !is_fixed)
            write_checkpoint(50);
        synchronise();
    }
}

static void text_output(void)
{
    for (int step = 0; step < 30; step++) {
        usual_work(8);
        if (!is_fixed)
            write_table(10);
        synchronise();
    }
}

static void healthy_with_a_log(void)
{
    FILE *log = rank == 0 ? fopen("log", "w") : NULL;
    for (int step = 0; step < 30; step++) {
        usual_work(15);
        synchronise();
        if (log)
            fprintf(log, "step %d\n", step);
    }
    if (log)
        fclose(log);
}

static void one_sleeps(void)
{
    for (int step = 0; step < 20; step++) {
        usual_work(8);
        if (rank == 1 && !is_fixed)
            wait_for_licence(20);
        synchronise();
    }
}

static void all_sleep(void)
{
    for (int step = 0; step < 20; step++) {
        usual_work(10);
        if (!is_fixed)
            wait_for_licence(15);
        synchronise();
    }
}

static void sleep_and_imbalance(void)
{
    for (int step = 0; step < 15; step++) {
        if (rank == 0 && !is_fixed)
            wait_for_licence(30);
        MPI_Barrier(MPI_COMM_WORLD);
        usual_work(3);
        extra_work(rank == 1 ? 20 : 0);
        synchronise();
    }
}

static void imbalance_and_checkpoints(void)
{
    for (int step = 1; step <= 20; step++) {
        extra_work(is_fixed ? 16 : rank == 1 ? 30 : 2);
        synchronise();
        if (step % 5 == 0)
            write_checkpoint(25);
    }
}

static void loop(void)
{
    for (int step = 0; step < 30; step++) {
        usual_work(8);
        synchronise();
    }
}

static void serial_set_up(void)
{
    if (rank == 0 && !is_fixed)
        build_mesh(350);
    MPI_Bcast(&ranks, 1, MPI_INT, 0, MPI_COMM_WORLD);
    loop();
}

static void common_set_up(void)
{
    if (!is_fixed)
        build_mesh(350);
    MPI_Barrier(MPI_COMM_WORLD);
    loop();
}

static void slowdown(void)
{
    for (int step = 0; step < 50; step++) {
        usual_work(5);
        search_list(is_fixed ? 0 : 0.35 * step);
        synchronise();
    }
}

static void slow_steps_on_one_rank(void)
{
    for (int step = 0; step < 60; step++) {
        usual_work(5);
        if (rank == 1 && !is_fixed && (step == 11 || step == 29 || step == 52))
            remesh(110);
        synchronise();
    }
}

static void slow_steps_on_all(void)
{
    for (int step = 1; step <= 60; step++) {
        usual_work(5);
        if (!is_fixed && step % 14 == 0)
            remesh(90);
        synchronise();
    }
}

static void leak(void)
{
    for (int step = 0; step < 50; step++) {
        usual_work(10);
        remember_history();
        synchronise();
    }
}

int main(int argc, char **argv)
{
    static const program programs[] = {{"checkpoints", checkpoints},
                                       {"text_output", text_output},
                                       {"healthy_with_a_log", healthy_with_a_log},
                                       {"one_sleeps", one_sleeps},
                                       {"all_sleep", all_sleep},
                                       {"sleep_and_imbalance", sleep_and_imbalance},
                                       {"imbalance_and_checkpoints", imbalance_and_checkpoints},
                                       {"serial_set_up", serial_set_up},
                                       {"common_set_up", common_set_up},
                                       {"slow_launch", loop},
                                       {"slowdown", slowdown},
                                       {"slow_steps_on_one_rank", slow_steps_on_one_rank},
                                       {"slow_steps_on_all", slow_steps_on_all},
                                       {"leak", leak},
                                       {0}};
    if (strcmp(argv[1], "slow_launch") == 0)
        build_mesh(700);
    return run_program(argc, argv, programs);
}
