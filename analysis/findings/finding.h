/* A finding, and the few that a report has. */
#ifndef MT_FINDINGS_FINDING_H
#define MT_FINDINGS_FINDING_H

#include "model/job.h"

enum { MT_MAX_FINDINGS = 5 };

/* A later one comes before an earlier one, whatever their gains. */
typedef enum {
    MT_FINDING_OF_SURROUNDINGS = -1, /* a rerun may well not have it */
    MT_FINDING_OF_PROGRAM,
    MT_FINDING_OF_TOOL, /* it casts doubt on those of the program */
    MT_FINDING_OF_ENDING,
} mt_finding_precedence;

typedef struct {
    const char *kind;
    mt_finding_precedence precedence;
    const char *headline;
    const char *evidence;
    const char *place; /* in the source; "" if it has none */
    const char *advice;
    int64_t gain_ns; /* the wall time that a fix would save, or MT_ABSENT */
    bool is_bound;   /* that is not from a replay, but the most that it can be */
    int32_t rank;    /* the one at fault, or MT_ABSENT */
    int64_t lost_ns; /* core time, summed over ranks and threads */
    /* Where to look; MT_ABSENT if there is no such thing. The times are job time. */
    int32_t frame, site;
    int64_t from_ns, to_ns;
    double weight; /* which orders those of one precedence */
} mt_finding;

/* The core time that one cause took, whether or not it is enough for a finding. */
typedef struct {
    const char *kind;
    const char *words; /* as in "30% went to ..." */
    int64_t lost_ns;
} mt_loss_total;

typedef struct {
    mt_finding rows[MT_MAX_FINDINGS]; /* by precedence, then by falling weight */
    size_t count;
    size_t of_ending;               /* how many tell of a crash or a hang */
    bool is_preempted_in_mpi;       /* what looks like transfer is ranks that wait for a core */
    bool shares_cores_in_mpi;       /* and it is the job's own ranks that have the cores */
    double timeline_scale;          /* the run, over the part of it whose waits are known */
    int64_t core_ns, lost_ns;       /* of all ranks and working threads; the rest was useful */
    MT_ARRAY(mt_loss_total) losses; /* they add up to lost_ns; largest first */
    const char *outline;            /* where the time goes in the program's own terms, or "" */
    struct mt_text_pool *texts;
} mt_findings;

#endif
