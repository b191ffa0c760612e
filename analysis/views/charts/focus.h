/* Which ranks a page shows call by call. */
#ifndef MT_VIEWS_CHARTS_FOCUS_H
#define MT_VIEWS_CHARTS_FOCUS_H

#include "views/report.h"

enum { MT_MAX_FOCUS = 128 };

typedef struct {
    const mt_job_rank *ranks[MT_MAX_FOCUS]; /* rising */
    size_t count;
} mt_focus;

/* All if there is room. Else those that the findings name and that stand out, with their
 * neighbours. */
mt_focus mt_focus_choose(const mt_report *report);

/* As many as there is room for. */
mt_focus mt_focus_between(const mt_job *job, int64_t first, int64_t last);

bool mt_focus_has(const mt_focus *focus, int32_t rank);

#endif
