/* What is worth fixing in a job, in sentences. Texts hold users' names as they are: whoever shows
 * them escapes them. */
#ifndef MT_FINDINGS_FINDINGS_H
#define MT_FINDINGS_FINDINGS_H

#include "findings/finding.h"
#include "model/rank_metrics.h"

/* A crash or hang is looked for only with `diagnoses`, since that reads every rank's file. Free the
 * findings even if this fails. */
mt_status mt_findings_make(const mt_job *job, const mt_rank_metrics_list *metrics, bool diagnoses,
                           mt_findings *findings);
void mt_findings_free(mt_findings *findings);

#endif
