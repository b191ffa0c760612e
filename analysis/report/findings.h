/* What is worth fixing in a job, in sentences. Texts hold users' names as they are: whoever shows
 * them escapes them. */
#ifndef MT_REPORT_FINDINGS_H
#define MT_REPORT_FINDINGS_H

#include "model/job.h"

enum { MT_MAX_FINDINGS = 5 };

typedef struct {
    const char *kind;     /* imbalance, serial_chain, tiny_messages, busy_polling, slow_node,
                           * shared_core or interconnect_errors */
    const char *headline; /* one sentence */
    const char *evidence;
    const char *place; /* in the source; "" if it has none */
    const char *advice;
    int64_t gain_ns; /* the most wall time that a fix could save, or MT_ABSENT */
    int32_t rank;    /* the one at fault, or MT_ABSENT */
} mt_finding;

typedef struct {
    mt_finding rows[MT_MAX_FINDINGS]; /* by falling gain */
    size_t count;
    struct mt_text_pool *texts;
} mt_findings;

mt_status mt_findings_make(const mt_job *job, mt_findings *findings);
void mt_findings_free(mt_findings *findings);

#endif
