/* Compares runs with the first of them, for a terminal. */
#ifndef MT_TERMINAL_DIFF_H
#define MT_TERMINAL_DIFF_H

#include <stdio.h>

#include "model/job.h"

typedef struct {
    const char *name;
    mt_job job;
} mt_diff_run;

/* A table of changes has at most `top` rows. */
mt_status mt_diff_print(FILE *stream, const mt_diff_run *runs, size_t count, size_t top);

/* How much longer the wall time became, as a ratio: 0.05 is 5%. NAN if it is not known. */
double mt_diff_slowdown(const mt_job *before, const mt_job *after);

#endif
