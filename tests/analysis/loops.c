/* Main loops of many shapes: `loops NAME`. test_real_loops.py has their numbers of steps. */
#include "findings/planted.h"

WORK(assemble)
WORK(multiply)
WORK(rebuild)

enum { TAG_TASK, TAG_STOP };

__attribute__((noinline)) static void exchange(int size)
{
    char out[4096] = {0}, in[4096];
    MPI_Sendrecv(out, size, MPI_CHAR, (rank + 1) % ranks, 0, in, size, MPI_CHAR,
                 (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    __asm__ volatile("");
}

__attribute__((noinline)) static void sum(void)
{
    synchronise();
    __asm__ volatile("");
}

__attribute__((noinline)) static void solve(int iterations)
{
    for (int i = 0; i < iterations; i++) {
        exchange(800);
        multiply(1);
        sum();
    }
}

static void six_faces(void)
{
    for (int step = 0; step < 40; step++) {
        for (int face = 0; face < 6; face++)
            exchange(1000);
        usual_work(5);
    }
}

static void many_sums(void)
{
    for (int step = 0; step < 30; step++) {
        usual_work(5);
        for (int i = 0; i < 300; i++)
            sum();
    }
}

static void solver(void)
{
    for (int step = 0; step < 20; step++) {
        assemble(6);
        solve(8 + step * 7 % 5);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void fixed_solver(void)
{
    for (int step = 0; step < 20; step++) {
        assemble(20);
        solve(10);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void stages(void)
{
    for (int step = 0; step < 30; step++) {
        for (int stage = 0; stage < 3; stage++) {
            exchange(1000);
            usual_work(2);
        }
        sum();
    }
}

static void rare_sum(void)
{
    for (int step = 0; step < 100; step++) {
        exchange(1000);
        usual_work(2);
        if (step % 10 == 9)
            sum();
    }
}

static void output(void)
{
    static char data[1 << 20];
    for (int step = 0; step < 70; step++) {
        usual_work(3);
        sum();
        if (step % 7 != 6)
            continue;
        FILE *file = rank == 0 ? fopen("checkpoint", "w") : NULL;
        if (file) {
            fwrite(data, 1, sizeof data, file);
            fclose(file);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* As in molecular dynamics: some steps send more, from the same place. */
static void extra_messages(void)
{
    for (int step = 0; step < 120; step++) {
        if (step % 12 == 0) {
            exchange(2000);
            rebuild(0.05);
        }
        exchange(1000);
        usual_work(2);
        sum();
    }
}

static void calls_around(void)
{
    for (int i = 0; i < 30; i++)
        MPI_Bcast(&i, 1, MPI_INT, 0, MPI_COMM_WORLD);
    sum();
    assemble(50);
    for (int i = 0; i < 30; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    for (int step = 0; step < 50; step++) {
        usual_work(4);
        sum();
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void two_loops(void)
{
    for (int step = 0; step < 200; step++)
        exchange(8);
    for (int step = 0; step < 35; step++) {
        usual_work(10);
        sum();
    }
}

static void polls(void)
{
    for (int step = 0; step < 45; step++) {
        MPI_Request requests[2];
        int in, is_done = 0;
        MPI_Irecv(&in, 1, MPI_INT, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, &requests[0]);
        usual_work(2 + 2 * rank);
        MPI_Isend(&step, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD, &requests[1]);
        while (!is_done) {
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            MPI_Testall(2, requests, &is_done, MPI_STATUSES_IGNORE);
        }
    }
}

/* The 40 tasks go to the workers in turn. */
static void tasks(void)
{
    MPI_Status status = {0};
    int task = 0;
    while (rank > 0) {
        MPI_Send(&task, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(&task, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG == TAG_STOP)
            return;
        usual_work(4 + task % 3);
    }
    for (int result; task < 40 + ranks - 1; task++) {
        int worker = 1 + task % (ranks - 1);
        MPI_Recv(&result, 1, MPI_INT, worker, 0, MPI_COMM_WORLD, &status);
        MPI_Send(&task, 1, MPI_INT, worker, task < 40 ? TAG_TASK : TAG_STOP, MPI_COMM_WORLD);
    }
}

/* More calls than a small timeline holds. */
static void long_run(void)
{
    for (int step = 0; step < 200000; step++) {
        for (volatile int i = 0; i < 1000 * rank;)
            i++;
        exchange(8);
        sum();
    }
}

static void round_trips(void)
{
    for (int turn = 0; turn < 200; turn++) {
        if (turn % 2 == rank)
            MPI_Send(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void no_loop(void)
{
    for (int i = 0; i < 20; i++)
        MPI_Bcast(&i, 1, MPI_INT, 0, MPI_COMM_WORLD);
    assemble(150);
    exchange(100);
    for (int i = 0; i < 30; i++) {
        multiply(5);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
    sum();
}

int main(int argc, char **argv)
{
    static const program programs[] = {{"six_faces", six_faces},
                                       {"many_sums", many_sums},
                                       {"solver", solver},
                                       {"fixed_solver", fixed_solver},
                                       {"stages", stages},
                                       {"rare_sum", rare_sum},
                                       {"output", output},
                                       {"extra_messages", extra_messages},
                                       {"calls_around", calls_around},
                                       {"two_loops", two_loops},
                                       {"polls", polls},
                                       {"tasks", tasks},
                                       {"long_run", long_run},
                                       {"round_trips", round_trips},
                                       {"no_loop", no_loop},
                                       {0}};
    return run_program(argc, argv, programs);
}
