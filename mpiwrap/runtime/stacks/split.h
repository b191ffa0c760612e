/* Splits a span of a thread's life. Its calls tell exactly how much lay outside MPI, and the kernel
 * how much of the whole it ran, waited for a CPU and was blocked. Where the span had both, these
 * leave a range for each, within which the samples decide. All in ticks. */
#ifndef MT_RUNTIME_STACKS_SPLIT_H
#define MT_RUNTIME_STACKS_SPLIT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t wall;
    int64_t outside; /* of MPI, the tool, pauses and calls on files */
    int64_t running, queued, blocked;
} mt_span;

/* What one span hands on to the next. Zero is the start. */
typedef struct {
    double blocked_outside, blocked_inside; /* how often it was lately found so */
    int64_t owed;                           /* sampled time that did not fit its span */
} mt_split;

void mt_split_note_blocked(mt_split *split, bool is_outside);

/* These are parts of span->outside. */
int64_t mt_split_blocked(const mt_split *split, const mt_span *span);
int64_t mt_split_most_running(const mt_span *span, int64_t blocked);

/* `sampled` is what the span's samples outside stand for, each of them `period`. */
int64_t mt_split_running(mt_split *split, const mt_span *span, int64_t blocked, int64_t sampled,
                         int64_t period);

static inline int64_t mt_clamp(int64_t value, int64_t least, int64_t most)
{
    return value > most ? most : value < least ? least : value;
}

#endif
