/* Opening counters: which parts each needs, which team each joins, and whether they run. */
#ifndef MT_COMPONENTS_PERF_EVENT_OPENING_H
#define MT_COMPONENTS_PERF_EVENT_OPENING_H

#include "components/perf_event/group.h"

mt_status mt_perf_open(const mt_counter *const *counters, size_t count,
                       const mt_group_options *options, void **opened);
mt_status mt_perf_extend(void *group, const mt_counter *const *counters, size_t count);
void mt_perf_close(void *opened);

#endif
