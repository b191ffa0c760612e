/* A preload (-DPRELOAD) that sets nodeB's real-time clock off by WRONG_SECONDS for the recorder,
 * and by twice that once the file `stepped` exists; and a program in which rank 0 is late by 0.3 s.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef PRELOAD
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    char host[64] = "";
    Dl_info caller;
    if (clock != CLOCK_REALTIME || gethostname(host, sizeof host) != 0 ||
        strcmp(host, "nodeB") != 0 || !dladdr(__builtin_return_address(0), &caller) ||
        !strstr(caller.dli_fname, "mpitally/"))
        return result;
    now->tv_sec += strtol(getenv("WRONG_SECONDS"), NULL, 10) * (access("stepped", F_OK) ? 1 : 2);
    return result;
}
#else
int main(int argc, char **argv)
{
    int rank, one = 1, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 3; step++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0)
            usleep(100000);
        MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        close(creat("stepped", 0600));
    }
    return MPI_Finalize();
}
#endif
