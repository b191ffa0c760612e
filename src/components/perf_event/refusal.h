/* Why the kernel would not count an event, in words that name the way out. */
#ifndef MT_COMPONENTS_PERF_EVENT_REFUSAL_H
#define MT_COMPONENTS_PERF_EVENT_REFUSAL_H

#include "components/perf_event/names.h"

/* Fails for an event that would open and then read a false 0. */
mt_status mt_perf_check_domain(const mt_counter *counter, const struct perf_event_attr *attr);

/* Always fails: explains the errno of perf_event_open. */
mt_status mt_perf_explain(int error, const mt_counter *counter, const struct perf_event_attr *attr,
                          pid_t thread_id, int cpu);

#endif
