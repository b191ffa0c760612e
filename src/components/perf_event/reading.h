/* Switching a group on and off, reading it, and scaling what ran only part of the time. */
#ifndef MT_COMPONENTS_PERF_EVENT_READING_H
#define MT_COMPONENTS_PERF_EVENT_READING_H

#include "components/perf_event/group.h"

mt_status mt_perf_enable(void *opened, bool on);
mt_status mt_perf_read(void *opened, uint64_t *values);
mt_status mt_perf_zero(void *opened, uint64_t *values);
/* Brings every part's `last` up to date, by system call. */
mt_status mt_perf_refresh(mt_perf_group *group);

#endif
