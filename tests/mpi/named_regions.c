/* Nested, recursive and unclosed regions, on two threads. Prints what it timed itself. */
#include <mpi.h>
#include <mpitally.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 2000 };

static void recurse(int depth)
{
    mpitally_region_begin("recursive");
    usleep(10000);
    if (depth > 1)
        recurse(depth - 1);
    mpitally_region_end("recursive");
}

static void *work(void *unused)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
    mpitally_region_begin("worker");
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
    mpitally_region_end("worker");
    return unused;
}

int main(int argc, char **argv)
{
    int level;
    mpitally_region_begin("whole");
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    for (int step = 0; step < 3; step++) {
        mpitally_region_begin("step");
        usleep(10000);
        mpitally_region_begin("exchange");
        MPI_Barrier(MPI_COMM_WORLD);
        mpitally_region_end("exchange");
        mpitally_region_end("step");
    }
    double start = PMPI_Wtime();
    recurse(4);
    printf("%f\n", PMPI_Wtime() - start);
    mpitally_region_end("never begun");

    MPI_Pcontrol(0);
    mpitally_region_begin("paused");
    usleep(50000);
    mpitally_region_end("paused");
    MPI_Pcontrol(1);
    pthread_join(worker, NULL);
    MPI_Finalize();
    return 0;
}
