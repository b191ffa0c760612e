/* The line on standard error that says how far a step has come. */
#ifndef MT_TIMELINE_TEAM_PROGRESS_H
#define MT_TIMELINE_TEAM_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *activity; /* NULL shows nothing */
    int64_t total, due_ns;
    bool shown;
} mt_progress;

/* Redraws the line, a few times a second at most. */
void mt_progress_show(mt_progress *line, double done);

/* Erases it. */
void mt_progress_end(const mt_progress *line);

#endif
