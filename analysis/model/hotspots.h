/* The time outside MPI by routine, for a rank, a group or the job. */
#ifndef MT_MODEL_HOTSPOTS_H
#define MT_MODEL_HOTSPOTS_H

#include "model/job.h"

/* Sets of mt_doing. A thread that has no work, or is in the tool, is in none of its routines. */
enum {
    MT_STATES_RUNNING = 1 << MT_DOING_USER | 1 << MT_DOING_KERNEL,
    MT_STATES_BUSY = MT_STATES_RUNNING | 1 << MT_DOING_IO | 1 << MT_DOING_SLEEP |
                     1 << MT_DOING_LOCK | 1 << MT_DOING_GPU_WAIT | 1 << MT_DOING_PREEMPTED,
};

typedef struct {
    int32_t rank, group; /* MT_ABSENT for all */
    uint32_t states;
    bool to_own_code; /* self time goes to mt_frame_own, and what is below that is left out */
} mt_hotspot_filter;

#define MT_ALL_HOTSPOTS ((mt_hotspot_filter){MT_ABSENT, MT_ABSENT, MT_STATES_BUSY, false})

/* Summed over the threads and ranks that the filter takes. */
typedef struct {
    int32_t routine;
    int32_t frame; /* its frame with the most self time; MT_NO_FRAME if it has none */
    int64_t self_ns;
    int64_t total_ns;        /* with what it called; a recursion counts once */
    int32_t ranks, max_rank; /* how many have self time, and which the most (or MT_ABSENT) */
    int64_t min_ns, max_ns;  /* the self time of one of those ranks */
} mt_hotspot;

typedef MT_ARRAY(mt_hotspot) mt_hotspots;

/* Only routines with time, by falling self time and then total time. The caller frees the rows. */
mt_status mt_hotspots_make(const mt_job *job, mt_hotspot_filter filter, mt_hotspots *hotspots);

/* The same for each rank in turn, in time that is linear in the job. It stops at a failure. */
mt_status mt_hotspots_by_rank(const mt_job *job, mt_hotspot_filter filter,
                              mt_status (*take)(void *context, int32_t rank, const mt_hotspots *),
                              void *context);

/* The rank's rows of job->stacks, which are together. */
const mt_job_stack *mt_job_stacks_of(const mt_job *job, int32_t rank, size_t *count);

#endif
