/* The report for a terminal. */
#ifndef MT_TERMINAL_REPORT_H
#define MT_TERMINAL_REPORT_H

#include "model/load.h"
#include "report/findings.h"
#include "report/terminal/page.h"

enum { MT_REPORT_TOP = 5 };

/* A table has at most `top` rows. `standstill` is lines on why an unfinished job stood where it
 * did, or NULL. */
mt_status mt_report_print(FILE *stream, const mt_job *job, const mt_findings *findings,
                          const char *standstill, size_t top);

/* Its parts. */
typedef struct {
    mt_page *page;
    const mt_job *job;
    mt_loads loads;
    const char *standstill;
    size_t top;
    double wall_sum_ns; /* of all ranks */
} mt_report;

mt_status mt_report_endings(const mt_report *report);
mt_status mt_report_ranks(const mt_report *report);
mt_status mt_report_functions(const mt_report *report);
mt_status mt_report_sites(const mt_report *report);
mt_status mt_report_regions(const mt_report *report);
mt_status mt_report_counters(const mt_report *report);
mt_status mt_report_network(const mt_report *report);

#endif
