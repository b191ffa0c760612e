/* states SCENE [STEPS]: spends time in known functions and states, and writes what it measured to
 * own-RANK, a line "function wall cpu" for each, in seconds. */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PLANTED __attribute__((noinline)) static void

static struct {
    const char *name;
    double wall, cpu;
} spent[16];
static pthread_mutex_t spent_lock = PTHREAD_MUTEX_INITIALIZER, held = PTHREAD_MUTEX_INITIALIZER;
static int rank, steps;
static _Thread_local volatile double sink;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void measure(const char *name, void (*function)(double), double length)
{
    double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_THREAD_CPUTIME_ID);
    function(length);
    cpu = seconds(CLOCK_THREAD_CPUTIME_ID) - cpu;
    wall = seconds(CLOCK_MONOTONIC) - wall;
    pthread_mutex_lock(&spent_lock);
    int i = 0;
    while (spent[i].name && strcmp(spent[i].name, name) != 0)
        i++;
    spent[i].name = name;
    spent[i].wall += wall;
    spent[i].cpu += cpu;
    pthread_mutex_unlock(&spent_lock);
}
#define MEASURE(function, length) measure(#function, function, length)

#define FOR_CPU_TIME(length)                                                                       \
    for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + (length);                                 \
         seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
#define COMPUTE(length)                                                                            \
    FOR_CPU_TIME(length)                                                                           \
    for (int i = 0; i < 30000; i++)                                                                \
    sink += 1

PLANTED solve(double length)
{
    COMPUTE(length);
}

PLANTED smooth(double length)
{
    COMPUTE(length);
}

PLANTED ask_the_clock(double length)
{
    FOR_CPU_TIME(length);
}

static inline __attribute__((always_inline)) void touch_pages(double pages)
{
    size_t bytes = (size_t)pages * 4096;
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < bytes; at += 4096)
        memory[at] = 1;
    munmap(memory, bytes);
}

PLANTED ask_for_noise(double length)
{
    static char noise[1 << 20];
    FOR_CPU_TIME(length)
    sink += (double)getrandom(noise, (size_t)steps, 0);
}

PLANTED fault_often(double rounds)
{
    for (int i = 0; i < rounds; i++)
        touch_pages(1000);
    sink = rounds;
}

PLANTED doze(double length)
{
    if (usleep((useconds_t)(length * 1e6)) != 0)
        abort(); /* a signal has interrupted it */
}

PLANTED wait_for_lock(double unused)
{
    pthread_mutex_lock(&held);
    pthread_mutex_unlock(&held);
    sink = unused;
}

PLANTED save(double length)
{
    static char block[1 << 20];
    int file = open("saved", O_WRONLY | O_CREAT, 0600);
    FOR_CPU_TIME(length)
    if (pwrite(file, block, sizeof block, 0) < 0)
        abort();
    close(file);
}

PLANTED meet(double unused)
{
    MPI_Barrier(MPI_COMM_WORLD);
    sink = unused;
}

static void *contend(void *unused)
{
    MEASURE(wait_for_lock, 0);
    MEASURE(smooth, 0.2);
    return unused;
}

static void each_state(void)
{
    pthread_t worker;
    pthread_mutex_lock(&held);
    pthread_create(&worker, NULL, contend, NULL);
    MEASURE(solve, 0.4);
    MEASURE(doze, 0.3);
    pthread_mutex_unlock(&held);
    pthread_join(worker, NULL);
    MEASURE(ask_the_clock, 0.3);
    MEASURE(save, 0.2);
}

/* The step is as long as the period that was asked for. */
static void in_step(void)
{
    for (int step = 0; step < steps; step++) {
        MEASURE(solve, 0.007);
        MEASURE(smooth, 0.003);
    }
}

static void unequal(void)
{
    for (int step = 0; step < steps; step++) {
        MEASURE(solve, rank ? 0.01 : 0.05);
        MEASURE(doze, 0.02);
        meet(0);
    }
}

static void *work_briefly(void *unused)
{
    MEASURE(solve, 0.004);
    MEASURE(smooth, 0.002);
    return unused;
}

static void short_threads(void)
{
    for (int step = 0; step < steps; step++) {
        pthread_t worker;
        pthread_create(&worker, NULL, work_briefly, NULL);
        pthread_join(worker, NULL);
    }
}

static void *stay_blocked(void *unused)
{
    wait_for_lock(0);
    return unused;
}

static void many_threads(void)
{
    pthread_t *workers = calloc((size_t)steps, sizeof *workers);
    pthread_mutex_lock(&held);
    for (int i = 0; i < steps; i++)
        pthread_create(&workers[i], NULL, stay_blocked, NULL);
    MEASURE(doze, 1);
    pthread_mutex_unlock(&held);
    for (int i = 0; i < steps; i++)
        pthread_join(workers[i], NULL);
    free(workers);
}

static void with_pause(void)
{
    MEASURE(solve, 0.2);
    MPI_Pcontrol(0);
    MEASURE(smooth, 0.1);
    MEASURE(doze, 0.1);
    MPI_Pcontrol(1);
    MEASURE(solve, 0.1);
}

static void with_fork(void)
{
    if (fork() == 0) {
        smooth(0.05);
        exit(0);
    }
    MEASURE(solve, 0.2);
    wait(NULL);
}

static void in_kernel(void)
{
    MEASURE(solve, 0.2);
    MEASURE(fault_often, 300);
    MEASURE(smooth, 0.2);
    MEASURE(ask_for_noise, 0.5);
}

static _Atomic int is_solved;

PLANTED give_way(double unused)
{
    while (!is_solved)
        sched_yield();
    sink = unused;
}

static void *yield_to_main(void *unused)
{
    MEASURE(give_way, 0);
    return unused;
}

static void yielding(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, yield_to_main, NULL);
    MEASURE(solve, 0.5);
    is_solved = 1;
    pthread_join(worker, NULL);
}

static void *end_the_rank(void *unused)
{
    doze(0.4);
    kill(getpid(), SIGKILL);
    return unused;
}

static void write_spent(void)
{
    char name[32];
    snprintf(name, sizeof name, "own-%d", rank);
    FILE *out = fopen(name, "w");
    for (int i = 0; spent[i].name; i++)
        fprintf(out, "%s %f %f\n", spent[i].name, spent[i].wall, spent[i].cpu);
    fclose(out);
}

static void killed(void)
{
    pthread_t killer;
    MEASURE(solve, 0.3);
    write_spent();
    pthread_mutex_lock(&held);
    pthread_create(&killer, NULL, end_the_rank, NULL);
    wait_for_lock(0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"each", each_state},     {"in_step", in_step},   {"unequal", unequal},
                  {"short", short_threads}, {"many", many_threads}, {"pause", with_pause},
                  {"fork", with_fork},      {"kernel", in_kernel},  {"yield", yielding},
                  {"killed", killed}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    steps = argc > 2 ? atoi(argv[2]) : 0;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    MPI_Finalize();
    write_spent();
    return 0;
}
