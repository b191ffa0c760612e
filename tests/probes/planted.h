/* Work of a known CPU time, and waits that the program times itself. */
#ifndef PROBES_PLANTED_H
#define PROBES_PLANTED_H

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define KEPT __attribute__((noinline))

static _Atomic long user_ns, lock_ns, gpu_wait_ns;

static inline long now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline __attribute__((always_inline)) void work(double seconds)
{
    long start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID), spent_ns;
    do {
        for (volatile int i = 0; i < 50000; i++)
            continue;
        spent_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    } while ((double)spent_ns < seconds * 1e9);
    user_ns += spent_ns;
}

/* They differ, or the compiler would make them one. */
static KEPT __attribute__((unused)) void serial_part(double seconds)
{
    work(seconds);
    user_ns += 1;
}

static KEPT __attribute__((unused)) void even_part(double seconds)
{
    work(seconds);
    user_ns += 2;
}

static KEPT __attribute__((unused)) void uneven_part(double seconds)
{
    work(seconds);
    user_ns += 3;
}

#define TIMED(total_ns, statement)                                                                 \
    do {                                                                                           \
        long since_ns = now_ns(CLOCK_MONOTONIC);                                                   \
        statement;                                                                                 \
        (total_ns) += now_ns(CLOCK_MONOTONIC) - since_ns;                                          \
    } while (0)

typedef struct {
    const char *name;
    void (*run)(void);
} planted_case;

/* `cases` ends with an empty one. */
static inline void run_case(const planted_case *cases, const char *name)
{
    for (; cases->name; cases++)
        if (!strcmp(cases->name, name))
            cases->run();
    printf("{\"user\": %f, \"lock\": %f, \"gpu_wait\": %f}\n", (double)user_ns / 1e9,
           (double)lock_ns / 1e9, (double)gpu_wait_ns / 1e9);
}

#endif
