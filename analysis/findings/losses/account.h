/* Fills a ledger from a job. docs/findings.md gives the rules. */
#ifndef MT_FINDINGS_LOSSES_ACCOUNT_H
#define MT_FINDINGS_LOSSES_ACCOUNT_H

#include "findings/losses/ledger.h"

/* `metrics` are of the ranks that can be compared, and must outlast the ledger. Waits in calls that
 * never returned go to `ending`. Free the ledger also on failure. */
mt_status mt_account_for_run(const mt_job *job, const mt_rank_metrics_list *metrics,
                             mt_cause ending, mt_ledger *ledger);

#endif
