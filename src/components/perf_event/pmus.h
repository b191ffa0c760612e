/* The PMUs that the kernel shows in /sys (below $MPITALLY_SYSROOT), read once. */
#ifndef MT_COMPONENTS_PERF_EVENT_PMUS_H
#define MT_COMPONENTS_PERF_EVENT_PMUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"

typedef struct {
    uint32_t type;
    bool is_core;
    MT_ARRAY(int) node_cpus; /* where to open a PMU of the node: one CPU of each package or die */
} mt_perf_pmu;

/* NULL if the kernel shows none of this type. */
const mt_perf_pmu *mt_perf_pmu_of_type(uint32_t type);

/* The PMUs of the kinds of core; NULL past the last. A hybrid CPU has more than one. */
const mt_perf_pmu *mt_perf_core_pmu(size_t index);

/* Whether the kernel shows a PMU for the CPU's cores. */
bool mt_perf_has_core_pmu(void);

static inline bool mt_perf_is_hybrid(void)
{
    return mt_perf_core_pmu(1) != NULL;
}

#endif
