/* The kernel's samples of one running thread: its registers and a copy of its stack, at fixed steps
 * of its CPU time, in a ring buffer. No signal is sent. Under the sampler's lock. */
#ifndef MT_RUNTIME_STACKS_RING_H
#define MT_RUNTIME_STACKS_RING_H

#include <sys/types.h>

#include "base/descriptor.h"

enum { MT_MAX_RING_COUNTS = 64 };

typedef struct {
    pid_t os_id;
    int64_t period_ns;
    int leader;        /* of the counters that samples are to carry; or -1 */
    bool wakes_reader; /* at each sample, through `event` */
    bool is_single;    /* it takes one sample, and stops */
} mt_ring_options;

typedef struct {
    struct perf_event_mmap_page *page;
    size_t data_bytes, capacity; /* the second in samples */
    int64_t period_ns;
    mt_descriptor event; /* kept only to wake the reader */
    bool wakes_reader;
    bool sees_kernel;   /* else a step that ends in the kernel gives no sample */
    size_t count_count; /* the leader's counts, and then the ring's own CPU time */
    uint64_t counts[];
} mt_ring;

typedef struct {
    int64_t node_ns;
    bool in_kernel;
    uint64_t missed;           /* steps since the sample before that ended in the kernel, unseen */
    const uint64_t *registers; /* NULL if the kernel gave none */
    const void *stack;
    size_t stack_bytes;
    const uint64_t *steps; /* what the leader's counts have gained; NULL if not known */
} mt_ring_sample;

/* Before counters start, since it reads a file. */
void mt_rings_prepare(void);

/* NULL, with errno, if the kernel refuses or the rank's share of locked memory is used up. */
mt_ring *mt_ring_open(const mt_ring_options *options);

/* Takes NULL. */
void mt_ring_close(mt_ring *ring);

bool mt_ring_has_samples(const mt_ring *ring);

/* Gives each sample to `take`, oldest first. It lasts until that returns. */
void mt_ring_drain(mt_ring *ring, void (*take)(void *context, const mt_ring_sample *sample),
                   void *context);

#endif
