/* Enters so many regions that the tool, which reads counters at each, takes most of the time. */
#include <mpi.h>
#include <mpitally.h>

static volatile double sum;

__attribute__((noinline)) static void work(void)
{
    for (int i = 0; i < 200; i++)
        sum += i;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 100000; i++) {
        mpitally_region_begin("short");
        work();
        mpitally_region_end("short");
    }
    MPI_Finalize();
    return 0;
}
