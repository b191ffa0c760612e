/* Shares numbered tasks among the threads of one process. */
#ifndef MT_TIMELINE_TEAM_THREADS_H
#define MT_TIMELINE_TEAM_THREADS_H

#include <stdint.h>

#include "base/error.h"
#include "timeline/engine/team_progress.h"

enum { MT_TEAM_MAX_THREADS = 16 };

/* `thread` is below the number of threads, and no two tasks have it at once. */
typedef mt_status mt_team_task(void *context, int64_t index, int32_t thread);

typedef struct {
    mt_team_task *run;
    void *context;
    int64_t first, end;
    mt_progress *progress; /* or NULL */
    int64_t done_before;   /* what `progress` starts from */
} mt_task_list;

/* Runs tasks first to end - 1. A failure stops the handing out, and the lowest task's is returned,
 * with its error text. */
mt_status mt_task_list_run(const mt_task_list *tasks, int32_t threads);

/* Lets a long task say what share of it is done, for the progress line. */
void mt_team_tick(double share);

#endif
