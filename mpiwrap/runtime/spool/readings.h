/* Puts counter readings in the calling thread's block: at most MT_MAX_READINGS at a time. */
#ifndef MT_RUNTIME_READINGS_H
#define MT_RUNTIME_READINGS_H

#include "runtime/recorder.h"

/* Totals so far. For MT_WHOLE_NODE `time` is mt_clock_node_ns(); for a thread it is mt_now(). */
void mt_record_sample(mt_call *call, int32_t thread, int64_t time, mt_boundary boundary,
                      const mt_reading *readings, size_t count);

/* At a call's exit: what was counted since its entry. */
void mt_record_site_counts(mt_call *call, const mt_reading *readings, size_t count);

#endif
