/* What the searches for each kind of finding share. docs/reports.md gives their rules. */
#ifndef MT_FINDINGS_INQUIRY_H
#define MT_FINDINGS_INQUIRY_H

#include "model/load.h"
#include "model/rank_list.h"
#include "model/rows.h"
#include "report/findings.h"
#include "report/words.h"

typedef struct {
    const mt_job *job;
    mt_loads loads;         /* of the ranks whose times are known: at least one */
    const mt_load *busiest; /* by compute time */
    double run_ns, mean_compute_ns;
    double explained_ns; /* of the imbalance, by a slow node */
    mt_findings *findings;
    bool short_of_memory;
} mt_inquiry;

/* A text that lasts as long as the findings. Never NULL. */
const char *mt_inquiry_print(mt_inquiry *inquiry, const char *format, ...) MT_PRINTF(2);

/* "rank 3" or "ranks 0-2". */
const char *mt_inquiry_ranks(mt_inquiry *inquiry, const mt_rank_list *ranks);

/* Whether that much time is at least that share of the run, and more than noise. */
bool mt_inquiry_matters(const mt_inquiry *inquiry, double stake_ns, double share);

/* Keeps it if it is among the largest. The headline gets its capital here. */
void mt_inquiry_add(mt_inquiry *inquiry, mt_finding finding);

void mt_find_slow_node(mt_inquiry *inquiry);
void mt_find_shared_core(mt_inquiry *inquiry);
void mt_find_interconnect_errors(mt_inquiry *inquiry);
void mt_find_imbalance(mt_inquiry *inquiry);
void mt_find_serial_chain(mt_inquiry *inquiry);
void mt_find_tiny_messages(mt_inquiry *inquiry);
void mt_find_busy_polling(mt_inquiry *inquiry);

#endif
