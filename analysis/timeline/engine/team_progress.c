#include "timeline/engine/team_progress.h"

#include <stdio.h>

#include "base/clock.h"

enum { PERIOD_NS = 250000000 };

void mt_progress_show(mt_progress *line, double done)
{
    if (!line->activity || mt_clock_node_ns() < line->due_ns)
        return;
    line->due_ns = mt_clock_node_ns() + PERIOD_NS;
    line->shown = true;
    fprintf(stderr, "\r\033[Kmpitally: %s: %d%%", line->activity,
            (int)(100 * done / (double)line->total));
}

void mt_progress_end(const mt_progress *line)
{
    if (line->shown)
        fputs("\r\033[K", stderr);
}
