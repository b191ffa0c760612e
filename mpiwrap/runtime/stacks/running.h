/* The samples of a thread on its CPU, from its ring to records. Under the sampler's lock. */
#ifndef MT_RUNTIME_STACKS_RUNNING_H
#define MT_RUNTIME_STACKS_RUNNING_H

#include "runtime/stacks/records.h"
#include "runtime/stacks/ring.h"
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

/* Gives it a new ring. False, with errno, if it gets none. */
bool mt_running_open(mt_running *running, int64_t period_ns);
void mt_running_close(mt_running *running);

void mt_running_read(mt_running *running, mt_running_span *span);

/* The thread was found in a call on a file. */
void mt_running_note_io(mt_running *running, int32_t frame, uint64_t time);
/* Whether that is all that it has lately been found in, so that older samples say nothing of it. */
bool mt_running_only_does_io(const mt_running *running);

/* If the stack is inside an MPI call, counts `ticks` for its path, and changes it. */
bool mt_running_take_path(mt_running *running, mt_stack *stack, uint64_t time, uint64_t ticks);

/* For the thread itself, without the lock: the call needs no samples. */
void mt_running_note_followed(mt_running *running, const mt_call *call);

#endif
