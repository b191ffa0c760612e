/* own_process HABIT [NUMBER]: does to its own process what programs may do. It makes BARRIERS
 * barriers, prints "done" and exits with 0, unless the habit says otherwise. */
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BARRIERS = 200000, DISTURBED = 66, DESCRIPTORS = 1024 };

static const char *habit;
static long number;
static volatile sig_atomic_t is_cleaned_up;

static int is(const char *name)
{
    return !strcmp(habit, name);
}

static void require(int holds, const char *what)
{
    if (holds)
        return;
    printf("disturbed: %s\n", what);
    exit(DISTURBED);
}

static void *make_barriers(void *count)
{
    for (long i = 0; i < (long)count; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    return NULL;
}

static void take_standard_error(void)
{
    close(STDERR_FILENO);
    int file = open("result.dat", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    require(file == STDERR_FILENO && write(file, "42\n", 3) == 3, "descriptor 2");
}

static int is_taken[DESCRIPTORS];

/* Puts a file of its own in the place of each that the tool has opened. MPI's are left alone. */
static void take_descriptors(void)
{
    int own = open("own.dat", O_RDWR | O_CREAT, 0666), count = 0;
    for (int file = 3; file < DESCRIPTORS; file++) {
        char link[64], target[512] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", file);
        is_taken[file] = readlink(link, target, sizeof target - 1) > 0 &&
                         (strstr(target, ".spool") || strstr(target, "mpitally"));
        count += is_taken[file] && dup2(own, file) == file;
    }
    require(count > 0, "no descriptor to take");
}

static void check_descriptors(void)
{
    for (int file = 0; file < DESCRIPTORS; file++)
        require(!is_taken[file] || lseek(file, 0, SEEK_END) == 0, "a descriptor");
}

/* Packing ends with that file, so this notices if it still runs by then. */
static void tick(int unused)
{
    (void)unused;
    if (is_cleaned_up && access("trace/rank-000000.h5", F_OK) == 0)
        _exit(DISTURBED);
}

static void *tick_for_ever(void *unused)
{
    for (;; usleep(200))
        tick(0);
    return unused;
}

static void clean_up(void)
{
    is_cleaned_up = 1;
}

static void before_mpi(void)
{
    if (is("stderr-before"))
        take_standard_error();
    if (is("subreaper"))
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    atexit(clean_up);
}

static void inside_mpi(void)
{
    pthread_t thread;
    if (is("stderr") || is("stderr-thread"))
        take_standard_error();
    if (is("descriptors"))
        take_descriptors();
    if (is("thread") || is("stderr-thread"))
        pthread_create(&thread, NULL, tick_for_ever, NULL);
    if (is("file-limit"))
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){number, number});
    require(wait(NULL) < 0 && errno == ECHILD, "a child");
    /* A second thread needs a second slot. */
    make_barriers((void *)(BARRIERS / 2));
    pthread_create(&thread, NULL, make_barriers, (void *)(BARRIERS / 2));
    pthread_join(thread, NULL);
}

static void after_mpi(void)
{
    check_descriptors();
    if (is("timer")) {
        signal(SIGALRM, tick);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    }
    if (is("fork") && !fork())
        exit(0);
    if (is("fork"))
        require(wait(NULL) > 0 && access("trace/rank-000000.spool", F_OK) == 0, "a child packed");
    if (is("exec"))
        execlp("echo", "echo", "done", (char *)NULL);
    printf("done\n");
    if (is("_exit") || is("quick_exit"))
        fflush(stdout);
    if (is("_exit"))
        _exit(0);
    if (is("quick_exit"))
        quick_exit(0);
}

static void *only_mpi(void *unused)
{
    MPI_Init(NULL, NULL);
    make_barriers((void *)BARRIERS);
    MPI_Finalize();
    return unused;
}

static void run_on_small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    require(!pthread_attr_setstacksize(&attributes, number * 1024) &&
                !pthread_create(&thread, &attributes, only_mpi, NULL),
            "no such stack");
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    int provided;
    habit = argv[1];
    number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    before_mpi();
    if (is("stack")) {
        run_on_small_stack();
    } else {
        MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
        inside_mpi();
        MPI_Finalize();
    }
    after_mpi();
    return is("thread") || is("timer") ? (int)number : 0;
}
