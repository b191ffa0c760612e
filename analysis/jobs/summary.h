/* What a centre's list knows of one job. In a log it is three counts, then that many numbers, paces
 * of nodes and texts, and a name for each node. A reader passes over the numbers and texts that it
 * does not know, so the lists can grow at their ends. */
#ifndef MT_JOBS_SUMMARY_H
#define MT_JOBS_SUMMARY_H

#include <stdio.h>

#include "base/error.h"

/* How long a node's ranks computed, beside those on the job's other nodes. */
typedef struct {
    float ratio;        /* 0 if there is nothing to compare */
    float excess_share; /* the difference, as a share of the wall time */
} mt_node_pace;

typedef struct {
    struct {
        int64_t ranks, start_epoch_ns, wall_ns;
        int64_t core_ns, lost_ns, efficiency_ppb; /* each may be MT_ABSENT */
        int64_t is_complete;
    } numbers;
    struct {
        const char *job_id, *step, *program, *command;
        const char *kind, *finding; /* of the first finding; "" without one */
    } texts;
    uint32_t nodes;
    const char *paces;      /* a mt_node_pace for each, not aligned */
    const char *node_names; /* one after the other, each with its NUL */
} mt_summary;

void mt_summary_write(FILE *out, const mt_summary *summary);

/* The summary points into the bytes, which are anybody's. */
mt_status mt_summary_read(const char *bytes, size_t count, mt_summary *summary);

mt_node_pace mt_summary_pace(const mt_summary *summary, uint32_t node);

#endif
