/* The kernel's perf_event counters, named and encoded by libpfm4. */
#ifndef MT_COMPONENTS_PERF_EVENT_H
#define MT_COMPONENTS_PERF_EVENT_H

#include "core/component.h"

extern const mt_component mt_perf_event_component;

/* A family of events that libpfm4 found here. */
typedef struct {
    const char *name;
    bool is_core;
    int counters, fixed_counters; /* of hardware; 0 if there are none or libpfm4 does not know */
} mt_perf_family;

/* False past the last. */
bool mt_perf_family_at(size_t index, mt_perf_family *family);

/* How many hardware events one thread can count at once; 0 without a PMU. */
int mt_perf_counter_count(void);

/* Whether the kernel shows a PMU for the CPU's cores. */
bool mt_perf_has_core_pmu(void);

/* A unit mask or modifier that may follow an event's name. */
typedef struct {
    const char *name, *description;
    bool is_mask;
} mt_perf_qualifier;

/* False past the last. */
bool mt_perf_qualifier_at(const mt_counter *counter, size_t index, mt_perf_qualifier *qualifier);

/* Whether a thread can read its hardware counters without a system call. */
bool mt_perf_reads_in_user_space(void);

#endif
