/* What all the views of a job are made from: the job, and the figures that several of them share.
 */
#ifndef MT_VIEWS_REPORT_H
#define MT_VIEWS_REPORT_H

#include "base/rows.h"
#include "findings/findings.h"
#include "model/hotspots.h"
#include "model/rank_metrics.h"
#include "model/thread_use.h"
#include "views/cell.h"

#define MT_NO_STACKS "no stacks were recorded (--sample off, or an earlier release)"

enum { MT_REPORT_TOP = 5 };

typedef struct {
    const mt_job *job;
    mt_rank_metrics_list metrics; /* a row for each of job->ranks */
    mt_hotspots hotspots;         /* of the whole job */
    mt_thread_use threads;
    mt_findings findings;
    MT_ARRAY(mt_job_note) notes; /* the job's, and those on what the views make of it */
    /* Of all ranks. The waits are those within wall time, so without MPI_Finalize. */
    struct {
        int64_t wall_ns, compute_ns, mpi_ns, wait_ns, overhead_ns, paused_ns, calls;
        int64_t energy_uj; /* of their nodes */
    } sums;
    int32_t nodes, metered_nodes; /* that have a rank, and of those a meter */
    double path_ns;               /* the length of the critical path */
    bool is_estimated;            /* the replay is, and so are serialisation and transfer */
    bool has_partial_timeline;    /* a rank has one for only a part of its time */
    size_t top;                   /* the most rows of a table in the terminal */
} mt_report;

/* The findings have a crash or a hang only with `diagnoses`, which reads every rank's file. Close
 * the report even if this fails. */
mt_status mt_report_open(const mt_job *job, bool diagnoses, mt_report *report);
void mt_report_close(mt_report *report);

/* Why a timeline was not searched for a main loop; NULL if it was. */
const char *mt_loop_absence(const mt_job *job);

/* Of a time that is summed over the ranks: its share of their wall time, and the mean rank's. */
mt_cell mt_report_share(const mt_report *report, int64_t sum_ns);
mt_cell mt_report_per_rank(const mt_report *report, int64_t sum_ns);

#endif
