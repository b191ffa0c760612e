/* short_regions COUNT: so short that the tool, which reads counters at each, takes most time. */
#include <mpi.h>
#include <mpitally.h>
#include <stdlib.h>

static volatile double sum;

__attribute__((noinline)) static void work(void)
{
    for (int i = 0; i < 200; i++)
        sum += i;
}

int main(int argc, char **argv)
{
    long count = strtol(argv[1], NULL, 10);
    MPI_Init(&argc, &argv);
    for (long i = 0; i < count; i++) {
        mpitally_region_begin("short");
        work();
        mpitally_region_end("short");
    }
    MPI_Finalize();
    return 0;
}
