/* What is known of the samples of a thread on its CPU. Under the sampler's lock. */
#ifndef MT_RUNTIME_STACKS_RUNNING_STATE_H
#define MT_RUNTIME_STACKS_RUNNING_STATE_H

#include <string.h>
#include <sys/param.h>

#include "runtime/stacks/records.h"
#include "runtime/stacks/ring.h"
#include "runtime/state.h"
#include "runtime/threads/thread.h"
#include "runtime/unwind/stack.h"

enum { MT_FOLLOWED_CALLS = 32, MT_SPAN_PLACES = 8, MT_SCOUTED_PLACES = 16 };

/* A sample, as far as the unseen steps beside it need to know. */
typedef struct {
    mt_place place;    /* as in the kernel; the state is MPI inside a call */
    bool calls_system; /* its innermost frame is the C library's */
    bool follows_unseen;
    uint64_t time;
} mt_neighbour;

/* Where so many steps without a sample went. */
typedef struct {
    mt_place place;
    uint64_t steps, end;
} mt_unseen_steps;

/* Start with the thread, and zeros. */
typedef struct {
    mt_thread *thread;
    mt_ring *ring; /* or NULL */
    int *factors;  /* of the ring's counts, for each event of the thread; or NULL */
    /* The latest calls whose paths are known, which the thread itself notes. */
    _Atomic uint64_t followed[MT_FOLLOWED_CALLS][2];
    unsigned followed_count;
    mt_neighbour previous, system_caller;
    struct {
        int32_t frame;
        uint64_t time;
        unsigned in_a_row; /* findings in calls on files, with no sample of other code between */
    } io;
    int64_t unsampled; /* running time outside MPI that no sample stands for yet */
    struct {
        mt_ring *ring;  /* or NULL */
        int64_t quiet;  /* at most so much running time outside MPI has no sample and no place */
        uint64_t steps; /* that it has placed since the latest sample */
        bool has_found; /* since then; `previous` says where */
        size_t place_count;
        mt_unseen_steps places[MT_SCOUTED_PLACES]; /* of those steps; the last takes the rest */
    } scout;
    uint64_t latest_call_start;
    uint64_t unrecorded_mpi;   /* ticks so far in calls that the recorder left out, by samples */
    mt_path_sample unrecorded; /* the latest of those, unless a sample outside has followed */
} mt_running;

/* What is known of the span since the last reading, and what its samples add. In ticks. */
typedef struct {
    int64_t most_running; /* outside MPI */
    int64_t unplaced_io;  /* in calls on files, where the thread was not found in one */
    bool has_io, is_last;
    double slowdown;          /* runnable time over running time */
    uint64_t long_call_start; /* of a call that is sure to be followed when it ends; or 0 */

    int64_t sampled; /* outside MPI */
    size_t place_count;
    struct {
        mt_place place; /* as if preempted */
        uint64_t time;
    } places[MT_SPAN_PLACES]; /* the latest, in turn */
} mt_running_span;

/* One emptying of a thread's rings. */
typedef struct {
    mt_running *running;
    mt_running_span *span;
    int64_t period;
    uint64_t now;
    int64_t now_ns;
    mt_stack *stack; /* to unwind into */
    bool has_samples;
} mt_ring_reading;

static inline uint64_t mt_sample_time(const mt_ring_reading *state, const mt_ring_sample *sample)
{
    int64_t age = (int64_t)((double)(state->now_ns - sample->node_ns) * mt_ticks_per_ns);
    return (uint64_t)MAX((int64_t)state->now - age, 1);
}

static inline bool mt_stack_calls_system(const mt_stack *stack)
{
    const mt_code_module *module = stack->count ? stack->frames[0].module : NULL;
    return module && (strstr(module->path, "/libc.so") || strstr(module->path, "/libc-") ||
                      strstr(module->path, "/libpthread") || strstr(module->path, "vdso"));
}

#endif
