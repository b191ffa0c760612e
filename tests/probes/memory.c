/* Waits before MPI_Init, then grows by 8 MiB a step, and briefly by 64 MiB more. Prints the seconds
 * until MPI_Init returned, and its peak memory in bytes. */
#include <mpi.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "planted.h"

static void *take(size_t bytes)
{
    return memset(mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, bytes);
}

int main(int argc, char **argv)
{
    usleep(300000);
    MPI_Init(&argc, &argv);
    double now = (double)now_ns(CLOCK_BOOTTIME) / 1e9;
    for (int step = 0; step < 8; step++) {
        usleep(100000);
        take(8 << 20);
    }
    munmap(take(64 << 20), 64 << 20);
    char text[4096] = "";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status || !fread(text, 1, sizeof text - 1, status))
        return 1;
    printf("%f %ld\n", now, 1024 * strtol(strstr(text, "VmHWM:") + 6, NULL, 10));
    fclose(status);
    MPI_Finalize();
}
