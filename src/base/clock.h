/* The clock of the hot path (ticks), and anchors that tie it to nanoseconds. */
#ifndef MT_BASE_CLOCK_H
#define MT_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define MT_NS_PER_SECOND INT64_C(1000000000)

/* One moment on three clocks. */
typedef struct {
    uint64_t ticks;
    int64_t node_ns;  /* CLOCK_MONOTONIC_RAW: never slewed, so linear in ticks */
    int64_t epoch_ns; /* CLOCK_REALTIME */
} mt_anchor;

extern bool mt_clock_has_counter __attribute__((visibility("hidden")));

static inline int64_t mt_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * MT_NS_PER_SECOND + now.tv_nsec;
}

static inline int64_t mt_clock_node_ns(void)
{
    return mt_clock_ns(CLOCK_MONOTONIC_RAW);
}

/* Chooses the cycle counter if the kernel keeps time by it. Until then ticks are nanoseconds. */
void mt_clock_init(void);

uint64_t mt_clock_slow_ticks(void);

static inline uint64_t mt_clock_ticks(void)
{
#if defined(__x86_64__)
    if (__builtin_expect(mt_clock_has_counter, 1))
        return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    if (__builtin_expect(mt_clock_has_counter, 1)) {
        uint64_t ticks;
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
        return ticks;
    }
#endif
    return mt_clock_slow_ticks();
}

mt_anchor mt_clock_anchor(void);

/* `last` must be the later on both clocks. */
static inline double mt_clock_ns_per_tick(const mt_anchor *first, const mt_anchor *last)
{
    return (double)(last->node_ns - first->node_ns) / (double)(last->ticks - first->ticks);
}

#endif
