/* The regions as JSON, in the form that PAPI's papi_hl_output_writer reads. */
#ifndef MT_PAPI_HL_REPORT_H
#define MT_PAPI_HL_REPORT_H

#include <stdio.h>

#include "base/clock.h"
#include "papi/hl/thread.h"

/* Leaves out the regions that are still open. The caller holds the lock of every thread.
 * The clock's rate is taken up to `end`, so copies printed with the same one are equal. */
bool mt_hl_report_print(const mt_hl_thread *threads, const mt_anchor *end, FILE *file);

#endif
