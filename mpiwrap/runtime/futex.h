/* Sleeping on a word of memory, which processes may share. */
#ifndef MT_RUNTIME_FUTEX_H
#define MT_RUNTIME_FUTEX_H

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* Sleeps while *word is `seen`, for at most timeout_ms (-1: no limit). May return early. */
static inline void mt_futex_wait(_Atomic uint32_t *word, uint32_t seen, int timeout_ms)
{
    struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    syscall(SYS_futex, word, FUTEX_WAIT, seen, timeout_ms < 0 ? NULL : &timeout, NULL, 0);
}

/* Whether *word changed in time. A slice counts for no more than its length, so a job that was
 * suspended loses no patience. */
static inline bool mt_futex_wait_for_change(_Atomic uint32_t *word, uint32_t seen, int patience_ms)
{
    enum { SLICE_MS = 50, NS_PER_MS = 1000000, SLICE_NS = SLICE_MS * NS_PER_MS };
    for (int64_t waited_ns = 0; *word == seen && waited_ns / NS_PER_MS < patience_ms;) {
        int64_t began_ns = mt_clock_node_ns();
        mt_futex_wait(word, seen, SLICE_MS);
        int64_t slept_ns = mt_clock_node_ns() - began_ns;
        waited_ns += slept_ns < SLICE_NS ? slept_ns : SLICE_NS;
    }
    return *word != seen;
}

static inline void mt_futex_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static inline void mt_futex_post(_Atomic uint32_t *word, uint32_t value)
{
    *word = value;
    mt_futex_wake(word);
}

#endif
