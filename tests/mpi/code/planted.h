/* Work that takes a set CPU time in the very function that it is written in. */
#ifndef PLANTED_H
#define PLANTED_H

#include <stdio.h>
#include <time.h>

static inline __attribute__((always_inline)) double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Prints the name and the wall time that it took. */
#define WORK(name, seconds)                                                                        \
    do {                                                                                           \
        double start = seconds_of(CLOCK_MONOTONIC);                                                \
        double end = seconds_of(CLOCK_THREAD_CPUTIME_ID) + (seconds);                              \
        while (seconds_of(CLOCK_THREAD_CPUTIME_ID) < end)                                          \
            for (volatile int step = 0; step < 1000000; step = step + 1)                           \
                continue;                                                                          \
        printf("%s %f\n", name, seconds_of(CLOCK_MONOTONIC) - start);                              \
    } while (0)

#endif
