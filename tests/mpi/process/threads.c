/* threads WAY: threads that pthread_create does not start, that are short, or have little stack;
 * and the floating-point state. Prints what it knows to be right. */
#include <fenv.h>
#include <limits.h>
#include <mpi.h>
#include <mpitally.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

static sem_t done;

static void touch(size_t count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, count * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        pages[i * page] = 1;
    munmap(pages, count * page);
}

static int run_c11(void *unused)
{
    (void)unused;
    printf("c11 %ld\n", syscall(SYS_gettid));
    touch(3000);
    return 0;
}

/* The C library starts a timer's thread by itself. This one stays. */
static void run_timer(union sigval unused)
{
    (void)unused;
    printf("timer %ld\n", syscall(SYS_gettid));
    touch(5000);
    sem_post(&done);
    pause();
}

/* This one is gone before any MPI call could find it. */
static void run_fleeting(union sigval unused)
{
    (void)unused;
    for (struct timespec used = {0}; used.tv_nsec < 300000000;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    sem_post(&done);
}

static void start_by_timer(void (*run)(union sigval))
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = run};
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    sem_wait(&done);
}

static void start_unusually(void)
{
    thrd_t thread;
    sem_init(&done, 0, 0);
    thrd_create(&thread, run_c11, NULL);
    thrd_join(thread, NULL);
    start_by_timer(run_timer);
    start_by_timer(run_fleeting);
    usleep(200000);
}

static void *touch_ten(void *unused)
{
    touch(10);
    return unused;
}

static void *call_and_visit(void *unused)
{
    mpitally_region_begin("small");
    MPI_Barrier(MPI_COMM_SELF);
    mpitally_region_end("small");
    return unused;
}

static void run_threads(int count, void *(*run)(void *))
{
    pthread_attr_t least;
    pthread_attr_init(&least);
    pthread_attr_setstacksize(&least, PTHREAD_STACK_MIN);
    for (pthread_t thread; count-- > 0;)
        if (pthread_create(&thread, run == touch_ten ? NULL : &least, run, NULL) == 0)
            pthread_join(thread, NULL);
}

/* MPI's own start and end may compute, so only what lies between them is held to this. */
static void keep_floats(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    feenableexcept(FE_ALL_EXCEPT);
    run_threads(1, call_and_visit);
    for (int i = 0; i < 20000; i++)
        call_and_visit(NULL);
    MPI_Pcontrol(0);
    MPI_Pcontrol(1);
    printf("%d %d\n", fetestexcept(FE_ALL_EXCEPT), fegetround() == FE_UPWARD);
    fesetenv(FE_DFL_ENV);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    if (!strcmp(argv[1], "unusual"))
        start_unusually();
    else if (!strcmp(argv[1], "short"))
        run_threads(2000, touch_ten);
    else if (!strcmp(argv[1], "small"))
        run_threads(3, call_and_visit);
    else
        keep_floats();
    return MPI_Finalize();
}
