/* A rank's calls, as the steps after the scan see them. */
#ifndef MT_TIMELINE_RANKS_SPAN_H
#define MT_TIMELINE_RANKS_SPAN_H

#include <stdint.h>

enum {
    MT_SPAN_POLLS = 1 << 0,
    MT_SPAN_POSTS = 1 << 1,    /* it starts a transfer */
    MT_SPAN_FILE = 1 << 2,     /* MPI-IO */
    MT_SPAN_LEFT_OUT = 1 << 3, /* no call, but a time that the timeline does not cover */
};
enum { MT_MAX_SPAN_MESSAGES = (1 << 28) - 1 };

/* A call or a run of polls, addressed to its rank. After the last comes one that closes the rank's
 * timeline. */
typedef struct {
    int64_t end; /* a moment */
    int64_t span_ns;
    int64_t compute_ns; /* the rank's time with no thread in MPI, up to the call's start */
    int64_t gap_ns;     /* compute inside it, between polls */
    int32_t site;
    int32_t region;  /* of the compute stretch before it, or the one inside it if that is longer */
    int32_t stretch; /* numbers the rank's pairs of sites: that of the span before, and this */
    int32_t frame;   /* the job's, of the call's path; -1 if that was not recorded */
    uint32_t flags : 4;
    uint32_t messages : 28; /* the operations that it completed */
    int32_t polls;          /* between which gap_ns lies */
    int64_t bytes;          /* of those operations */
} mt_span;

/* About the longest that a cluster's network takes to move what the call completed. */
static inline int64_t mt_span_plausible_ns(const mt_span *span)
{
    enum { MESSAGE_NS = 10000 }; /* and a nanosecond for each byte */
    return span->flags & MT_SPAN_FILE ? span->span_ns
                                      : MESSAGE_NS * ((int64_t)span->messages + 1) + span->bytes;
}

/* The compute time since *computed_ns, which it moves on. Calls of several threads end out of
 * order, so that may be none. */
static inline int64_t mt_span_take_work_ns(const mt_span *span, int64_t *computed_ns)
{
    int64_t work_ns = span->compute_ns + span->gap_ns - *computed_ns;
    if (work_ns <= 0)
        return 0;
    *computed_ns += work_ns;
    return work_ns;
}

#endif
