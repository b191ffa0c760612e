/* overheads HABIT: does nothing but what costs mpitally most; or "crowded", in which equal ranks do
 * 100 us of work between reductions. */
#include <mpi.h>
#include <mpitally.h>
#include <string.h>
#include <time.h>

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    for (int i = 0; strcmp(argv[1], "regions") == 0 && i < 100000; i++) {
        mpitally_region_begin("kernel");
        mpitally_region_end("kernel");
    }
    for (int i = 0; strcmp(argv[1], "pauses") == 0 && i < 100000; i++) {
        MPI_Pcontrol(0);
        MPI_Pcontrol(1);
    }
    for (int i = 0; strcmp(argv[1], "crowded") == 0 && i < 50; i++) {
        double end = cpu_seconds() + 100e-6, latest;
        while (cpu_seconds() < end)
            continue;
        MPI_Allreduce(&end, &latest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
