/* Switching a group on and off, reading it, and scaling what ran only part of the time. */
#ifndef MT_COMPONENTS_PERF_EVENT_READING_H
#define MT_COMPONENTS_PERF_EVENT_READING_H

#include "components/perf_event/group.h"

/* The kernel refuses to read an inherited team (ECHILD) whenever some thread's copy of it differs:
 * while a thread starts or ends, and for good if a counter was added after the thread began. */
static inline bool mt_perf_reads_teams(const mt_group_options *options)
{
    return !options->inherit;
}

/* Explains errno: "cannot `verb` the counters". */
mt_status mt_perf_fail(const char *verb);

mt_status mt_perf_enable(void *opened, bool on);
mt_status mt_perf_read(void *opened, uint64_t *values);
mt_status mt_perf_zero(void *opened, uint64_t *values);
/* Brings every part's `last` up to date, by system call. */
mt_status mt_perf_refresh(mt_perf_group *group);

#endif
