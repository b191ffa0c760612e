/* What each rank did, gathered from several of a job's tables. */
#ifndef MT_MODEL_RANK_METRICS_H
#define MT_MODEL_RANK_METRICS_H

#include "model/job.h"

/* Figures that were not measured are MT_ABSENT. */
typedef struct {
    const mt_job_rank *rank;
    int64_t wait_ns;   /* within its wall time, so without the wait at MPI_Finalize */
    int64_t caused_ns; /* all ranks' waits that began with it, those at MPI_Finalize too */
    int64_t path_ns;   /* on the critical path */
    int64_t messages;  /* point-to-point, sent and received */
    int64_t instructions, cycles;
    int64_t compute_instructions;   /* outside MPI, where waiting adds none */
    int64_t cpu_ns, compute_cpu_ns; /* what thread 0 ran, and the part outside MPI */
} mt_rank_metrics;

typedef MT_ARRAY(mt_rank_metrics) mt_rank_metrics_list;

/* A row for each of job->ranks. The caller frees the rows. */
mt_status mt_rank_metrics_make(const mt_job *job, mt_rank_metrics_list *all);

/* The part of its compute time that a rank was off its CPU though it had work; 0 if not known. */
double mt_rank_metrics_stolen_ns(const mt_rank_metrics *metrics);

/* Instructions per cycle, over the ranks that counted both; NAN if none did. */
double mt_rank_metrics_ipc(const mt_rank_metrics *all, size_t count);

#endif
