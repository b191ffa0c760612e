/* What the threads that do the program's work did, and POP's efficiencies for hybrid programs. */
#ifndef MT_MODEL_THREAD_USE_H
#define MT_MODEL_THREAD_USE_H

#include "model/job.h"

typedef struct {
    int64_t state_ns[MT_DOING_COUNT]; /* of all working threads */
    int64_t life_ns;                  /* the sum of those; 0 if states were not measured */
    int64_t threads;                  /* one that took another's place counts as the same */
    int32_t most_threads;             /* of a rank */
    /* By the threads' useful time; NAN unless all ranks measured it. */
    double load_balance, communication_efficiency, parallel_efficiency;
} mt_thread_use;

mt_status mt_thread_use_make(const mt_job *job, mt_thread_use *use);

/* NULL if the job does not list it. */
const mt_job_thread *mt_job_find_thread(const mt_job *job, int32_t rank, int32_t thread);

/* Unlike MPI's own threads, and helpers that hardly ever run. */
bool mt_thread_works(const mt_job *job, const mt_job_time *time);

#endif
