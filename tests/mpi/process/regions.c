/* regions WAY: open regions at a kill, very long names, a timer that calls MPI, or many pauses. */
#include <mpi.h>
#include <mpitally.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 2000, PAUSES = 50000 };

static pthread_barrier_t begun;

static void *work(void *unused)
{
    mpitally_region_begin("worker");
    pthread_barrier_wait(&begun);
    pause();
    return unused;
}

/* Rank 0 waits inside its regions for a message that never comes. */
static void be_killed(void)
{
    pthread_t thread;
    int value;
    pthread_barrier_init(&begun, NULL, 2);
    pthread_create(&thread, NULL, work, NULL);
    pthread_barrier_wait(&begun);
    mpitally_region_begin("left");
    mpitally_region_begin("solve");
    mpitally_region_end("left");
    for (int i = 0; i < 40000; i++) /* more than a block */
        MPI_Comm_rank(MPI_COMM_WORLD, &value);
    usleep(300000);
    mpitally_region_begin("receive");
    ualarm(600000, 0);
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

void mpitally_region_begin_(const char *name, size_t length);

static void name_at_length(void)
{
    static char name[100000];
    for (size_t length = 300; length < sizeof name; length *= 10) {
        memset(name, 'x', length);
        for (name[length] = '0'; name[length] < '2'; name[length]++) {
            mpitally_region_begin_(name, length + 1); /* as Fortran calls it */
            usleep(1);
            mpitally_region_end(name);
        }
    }
}

static void ask_the_time(int signal_number)
{
    (void)signal_number;
    MPI_Wtick(); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void visit_under_a_timer(void)
{
    ask_the_time(0);
    signal(SIGALRM, ask_the_time);
    ualarm(200, 200);
    for (int i = 0; i < PAUSES; i++) {
        mpitally_region_begin("ticking");
        mpitally_region_end("ticking");
    }
    ualarm(0, 0);
}

static void touch_pages(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        pages[i * page] = 1;
}

static void pause_once(void)
{
    touch_pages();
    MPI_Pcontrol(0);
    touch_pages();
    MPI_Pcontrol(1);
}

static void pause_often(void)
{
    for (int i = 0; i < PAUSES; i++) {
        MPI_Pcontrol(0);
        MPI_Pcontrol(1);
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    if (!strcmp(argv[1], "killed"))
        be_killed();
    else if (!strcmp(argv[1], "names"))
        name_at_length();
    else if (!strcmp(argv[1], "timer"))
        visit_under_a_timer();
    else if (!strcmp(argv[1], "pause"))
        pause_once();
    else
        pause_often();
    return MPI_Finalize();
}
