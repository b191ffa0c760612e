/* victim CALLS [FATE]: ranks pass a number round a ring CALLS times, then the last rank meets FATE.
 * Each keeps its process id and its completed calls in the file count-RANK, which outlives a kill.
 * With the fate `timer SEED` each sends to itself instead, until a timer kills it.
 */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { OWN_STATUS = 7, LAST_TAG = 99 };

static const char *fate = "";

static int is_fate(const char *name)
{
    return !strcmp(fate, name);
}

static volatile int64_t *open_own_count(void)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    char name[32];
    snprintf(name, sizeof name, "count-%s", rank ? rank : getenv("PMI_RANK"));
    int file = open(name, O_RDWR | O_CREAT | O_TRUNC, 0666);
    int64_t start[2] = {getpid(), 0};
    if (write(file, start, sizeof start) != sizeof start)
        exit(1);
    int64_t *own_count = mmap(NULL, sizeof start, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return own_count + 1;
}

static void on_child(int signal_number)
{
    (void)signal_number;
    _exit(66); /* this program has no children */
}

static void on_alarm(int signal_number)
{
    (void)signal_number;
    exit(OWN_STATUS); /* NOLINT(bugprone-signal-handler): as real programs do */
}

static void use_up_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){128, 128});
    while (dup(STDERR_FILENO) >= 0) {
    }
}

static void wait_for_file(const char *name)
{
    while (access(name, F_OK) != 0)
        usleep(10000);
}

/* Each rank has its own moment, whatever instruction it is then at. */
static void set_fatal_timer(int rank, const char *seed)
{
    enum { LATEST_US = 80000 };
    timer_t timer;
    srand48(strtol(seed, NULL, 10) * 1000003 + rank * 7919L);
    lrand48();
    long delay_us = 1 + lrand48() % (lrand48() % 2 ? LATEST_US : LATEST_US / 20);
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = delay_us * 1000}, NULL);
}

static void meet_fate(int rank, int size)
{
    int ends = is_fate("kill") || is_fate("segv") || is_fate("abort") || is_fate("exit") ||
               is_fate("_exit") || is_fate("hang");
    int value;
    if (is_fate("halfway-kill")) {
        MPI_Barrier(MPI_COMM_WORLD);
        raise(SIGKILL);
    }
    if (!ends)
        return;
    if (rank < size - 1) {
        MPI_Recv(&value, 1, MPI_INT, size - 1, LAST_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return;
    }
    wait_for_file("go");
    if (is_fate("abort"))
        MPI_Abort(MPI_COMM_WORLD, OWN_STATUS);
    if (is_fate("exit"))
        exit(OWN_STATUS);
    if (is_fate("_exit"))
        _exit(OWN_STATUS);
    if (is_fate("hang"))
        wait_for_file("never");
    signal(SIGSEGV, SIG_DFL);
    raise(is_fate("kill") ? SIGKILL : SIGSEGV);
}

int main(int argc, char **argv)
{
    volatile int64_t *completed = open_own_count();
    long calls = strtol(argv[1], NULL, 10);
    fate = argc > 2 ? argv[2] : "";
    if (is_fate("ignore-children") || is_fate("handle-children"))
        signal(SIGCHLD, is_fate("ignore-children") ? SIG_IGN : on_child);
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (is_fate("no-descriptors"))
        use_up_descriptors();
    if (is_fate("alarm")) {
        signal(SIGALRM, on_alarm);
        ualarm(50000, 0);
    }

    if (is_fate("timer"))
        set_fatal_timer(rank, argv[3]);

    long sum = 0;
    int step = is_fate("timer") ? 0 : 1;
    for (long i = 0; i < calls; i++) {
        long received;
        MPI_Sendrecv(&i, 1, MPI_LONG, (rank + step) % size, 0, &received, 1, MPI_LONG,
                     (rank + size - step) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        ++*completed;
        sum += received;
        if (i == calls / 2 && (is_fate("halfway") || is_fate("halfway-kill")))
            wait_for_file("go");
    }
    for (int i = 0; i < 5000 && is_fate("communicators"); i++) {
        MPI_Comm made;
        MPI_Comm_dup(MPI_COMM_SELF, &made);
        MPI_Comm_free(&made);
    }
    meet_fate(rank, size);
    MPI_Finalize();
    if (is_fate("no-descriptors"))
        use_up_descriptors();
    if (rank == 0)
        printf("sum %ld\n", sum);
    return is_fate("fail") && rank == 0 ? OWN_STATUS : 0;
}
