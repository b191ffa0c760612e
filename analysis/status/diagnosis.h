/* Puts in words how a job ended, and why it did not get on. */
#ifndef MT_STATUS_DIAGNOSIS_H
#define MT_STATUS_DIAGNOSIS_H

#include "model/job.h"
#include "status/first_end.h"

/* Each text has a sentence on each line, or is "". They are safe for a terminal. */
typedef struct {
    char *ending;    /* which ranks ended first, or that the job was killed as a whole */
    char *deadlocks; /* what can never be resolved */
    char *waiting;   /* for whom the ranks wait */
    char *calm;      /* who has not finished, if nobody died and nobody waits */
    bool is_stuck;   /* it has a deadlock, or ranks have waited long */
    int32_t
        culprit; /* the rank that ended first, or else holds the others up, or MT_SNAPSHOT_NONE */
    mt_end_kind how; /* that rank ended, if it did by itself */
    int32_t signal;  /* that ended that rank; without one, the job; 0 if not known */
    bool all_exited;
    char
        place[4 * MT_PLACE_TEXT_SIZE]; /* "rank 1, in g (app.c:9), after MPI_Recv at f (app.c:3)" */
} mt_diagnosis;

/* Free it even if these fail. */
mt_status mt_diagnose(const mt_snapshot *snapshot, mt_diagnosis *diagnosis);

/* From the job's rank files, all of which it reads; without them, as far as its tables tell. */
mt_status mt_diagnose_job(const mt_job *job, mt_diagnosis *diagnosis);

void mt_diagnosis_free(mt_diagnosis *diagnosis);

#endif
