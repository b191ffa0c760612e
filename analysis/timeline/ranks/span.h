/* A rank's calls, as the steps after the scan see them. */
#ifndef MT_TIMELINE_RANKS_SPAN_H
#define MT_TIMELINE_RANKS_SPAN_H

#include <stdint.h>

/* A call or a run of polls, addressed to its rank. After the last comes one that closes the rank's
 * timeline. */
typedef struct {
    int64_t end; /* a moment */
    int64_t span_ns;
    int64_t compute_ns; /* the rank's time with no thread in MPI, up to the call's start */
    int64_t gap_ns;     /* compute inside it, between polls */
    int32_t site;
    int32_t region; /* of the compute stretch before it, or the one inside it if that is longer */
    int64_t polls;  /* between which gap_ns lies */
} mt_span;

#endif
