/* The kernel's perf_event counters, named and encoded by libpfm4. */
#ifndef MT_COMPONENTS_PERF_EVENT_H
#define MT_COMPONENTS_PERF_EVENT_H

#include "components/perf_event/names.h"
#include "components/perf_event/pmus.h"

extern const mt_component mt_perf_event_component;

/* How many hardware events one thread can count at once; 0 without a PMU. */
int mt_perf_counter_count(void);

/* Whether a thread can read its hardware counters without a system call. */
bool mt_perf_reads_in_user_space(void);

#endif
