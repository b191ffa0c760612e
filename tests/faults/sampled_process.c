/* sampled_process HABIT [PLUGIN]: does what could trip a sampler up, and prints "done" if it was
 * not disturbed. With -DPLUGIN it is the plug-in. */
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static inline __attribute__((always_inline)) double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#ifdef PLUGIN
void in_plugin(double length)
#else
__attribute__((noinline)) static void compute(double length)
#endif
{
    volatile double sum = 0;
    for (double end = cpu_seconds() + length; cpu_seconds() < end;)
        for (int i = 0; i < 20000; i++)
            sum += 1;
}

#ifndef PLUGIN

enum { THREADS = 40, DESCRIPTORS = 1024 };

static const char *plugin;

static void require(int holds, const char *what)
{
    if (holds)
        return;
    printf("disturbed: %s\n", what);
    exit(66);
}

/* None of these is restarted after a signal. */
static void sleep_often(void)
{
    int events = epoll_create1(0);
    for (int i = 0; i < 100; i++) {
        compute(0.001);
        require(nanosleep(&(struct timespec){0, 1000000}, NULL) == 0, "nanosleep");
        require(poll(NULL, 0, 1) == 0, "poll");
        require(epoll_wait(events, &(struct epoll_event){0}, 1, 1) == 0, "epoll_wait");
    }
}

static int is_samplers(int file)
{
    char link[64], target[512] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, target, sizeof target - 1) > 0 &&
           (strstr(target, "perf_event") || strstr(target, "/task/"));
}

static int count_descriptors(void)
{
    int count = 0;
    for (int file = 0; file < DESCRIPTORS; file++)
        count += is_samplers(file);
    return count;
}

static unsigned long ring_bytes(void)
{
    unsigned long bytes = 0;
    char line[512], *end;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps)) {
        unsigned long start = strtoul(line, &end, 16);
        bytes += strstr(line, "perf_event") ? strtoul(end + 1, NULL, 16) - start : 0;
    }
    fclose(maps);
    return bytes;
}

static void *end_somehow(void *way)
{
    compute(0.001);
    if ((long)way % 3 == 1)
        pthread_exit(NULL);
    while ((long)way % 3 == 2)
        pause();
    return NULL;
}

static void churn_once(void)
{
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, end_somehow, (void *)i);
    for (long i = 0; i < THREADS; i++) {
        if (i % 3 == 2)
            pthread_cancel(threads[i]);
        pthread_join(threads[i], NULL);
    }
}

/* The threads that stay may each get up to three files, and the first a ring for a moment. */
static void churn(void)
{
    int descriptors = count_descriptors();
    unsigned long bytes = ring_bytes();
    for (int i = 0; i < 15; i++)
        churn_once();
    require(count_descriptors() <= descriptors + 4, "descriptors are left");
    require(ring_bytes() <= bytes + (32 << 10) + (unsigned long)getpagesize(), "rings are left");
}

static pthread_barrier_t meeting;

static void *work_and_meet(void *unused)
{
    compute(0.01);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return unused;
}

static void crowd(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&meeting, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work_and_meet, NULL);
    pthread_barrier_wait(&meeting);
    printf("%lu\n", ring_bytes());
    pthread_barrier_wait(&meeting);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void take_descriptors(void)
{
    static int is_taken[DESCRIPTORS];
    int own = open("own.dat", O_RDWR | O_CREAT, 0666), count = 0;
    require(pwrite(own, "42", 2, 0) == 2, "no file");
    usleep(200000);
    for (int file = DESCRIPTORS / 2; file < DESCRIPTORS; file++)
        count += is_taken[file] = is_samplers(file) && dup2(own, file) == file;
    require(count > 0, "no descriptor to take");
    compute(0.3);
    usleep(200000);
    for (int file = 0; file < DESCRIPTORS; file++)
        require(!is_taken[file] || lseek(file, 0, SEEK_CUR) == 0, "a descriptor");
}

static void run_plugin(double length)
{
    void *library = dlopen(plugin, RTLD_NOW);
    ((void (*)(double))dlsym(library, "in_plugin"))(length);
    dlclose(library);
}

static void plugins(void)
{
    for (int i = 0; i < 25; i++)
        run_plugin(0.02);
}

static void *work_for_ever(void *unused)
{
    for (;; usleep(500))
        compute(0.0005);
    return unused;
}

static void forks(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work_for_ever, NULL);
    for (int i = 0, status; i < 60; i++) {
        pid_t child = fork();
        if (!child) {
            pthread_create(&thread, NULL, end_somehow, NULL);
            pthread_join(thread, NULL);
            run_plugin(0);
            if (i % 2)
                execlp("sh", "sh", "-c", "! ls -l /proc/$$/fd | grep -e perf_event -e /task/",
                       NULL);
            exit(0);
        }
        require(waitpid(child, &status, 0) == child && status == 0, "a child");
    }
}

static void *exit_soon(void *unused)
{
    compute(0.05);
    printf("done\n");
    exit(0);
    return unused;
}

static void exit_beside_others(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, exit_soon, NULL);
    for (;;)
        churn_once();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*act)(void);
    } habits[] = {{"sleep", sleep_often},
                  {"churn", churn},
                  {"crowd", crowd},
                  {"descriptors", take_descriptors},
                  {"plugins", plugins},
                  {"forks", forks},
                  {"exit", exit_beside_others}};
    MPI_Init(&argc, &argv);
    plugin = argv[2];
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++)
        if (strcmp(argv[1], habits[i].name) == 0)
            habits[i].act();
    MPI_Finalize();
    printf("done\n");
    return 0;
}

#endif
