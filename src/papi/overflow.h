/* Overflows: signalled by the PMU, or found by a timer that looks at the counts. */
#ifndef MT_PAPI_OVERFLOW_H
#define MT_PAPI_OVERFLOW_H

#include "papi/set.h"

/* Sets or, with a threshold of 0, ends an event's watch. It keeps the profile's ranges only if it
 * succeeds with a threshold. */
int mt_papi_watch_event(mt_papi_set *set, int code, int threshold, bool in_software,
                        mt_papi_profile profile);
void mt_papi_forget_watch(mt_papi_set *set, const mt_event *event);
void mt_papi_forget_watches(mt_papi_set *set);
int mt_papi_start_timer(mt_papi_set *set);
void mt_papi_stop_timer(mt_papi_set *set);
/* After the counts were set to `values`, or to zero if that is NULL. */
void mt_papi_rebase_watches(mt_papi_set *set, const long long *values);

/* Resets a set whose overflows are in software. What it has counted toward the next one stays, as
 * it does in hardware. `sums` may be NULL. */
mt_status mt_papi_accumulate_watched(mt_papi_set *set, long long *sums);

#endif
