/* A preload that prints, as a rank exits, the CPU time of all its threads but the first. */
#include <stdio.h>
#include <time.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

__attribute__((destructor)) static void print_other_threads(void)
{
    double own = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    printf("other threads %f\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID) - own);
}
