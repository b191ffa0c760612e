/* The samples of the thread that makes most of a rank's calls. */
#ifndef MT_TIMELINE_RANKS_SAMPLE_H
#define MT_TIMELINE_RANKS_SAMPLE_H

#include <stdbool.h>

#include "trace/code.h"

/* Addressed to its rank. A sample may stand for a hundred steps, but tells only of the instant at
 * which it was taken: all of its time counts for the stretch that this lies in. Preemption is
 * different. Its amount is measured, but it is only known to lie near that instant. */
typedef struct {
    int64_t time_ns; /* that instant: on the node's clock, and after the survey in job time */
    int64_t duration_ns;
    int32_t frame; /* the job's */
    uint8_t state;
    bool is_in_call;
    uint16_t looks; /* how many findings it joins */
} mt_thread_sample;

/* What it adds to the variance of a sum of samples. */
static inline double mt_sample_variance(const mt_thread_sample *sample)
{
    return (double)sample->duration_ns * (double)sample->duration_ns / sample->looks;
}

#endif
