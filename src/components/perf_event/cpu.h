/* The CPUs whose presets carry their own codes, since a distribution's libpfm4 may not know them.
 */
#ifndef MT_COMPONENTS_PERF_EVENT_CPU_H
#define MT_COMPONENTS_PERF_EVENT_CPU_H

/* The name that libpfm4 has, in later releases, for the PMU of this machine's CPU; NULL if it is
 * none of those. */
const char *mt_perf_recent_pmu(void);

#endif
