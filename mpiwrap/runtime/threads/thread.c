#include "runtime/threads/thread.h"

#include "runtime/spool/readings.h"
#include "runtime/state.h"

static const mt_reading *update(mt_thread *thread, bool whole_call, mt_reading *steps)
{
    mt_counted_time time = {mt_thread_mpi_ticks(thread),
                            whole_call || thread->role == MT_THREAD_MPI};
    return mt_counters_update(thread->counters, time, steps);
}

size_t mt_thread_counts(mt_thread *thread, const mt_reading **totals)
{
    *totals = thread->counters ? update(thread, false, NULL) : NULL;
    return thread->counters ? mt_thread_event_count : 0;
}

void mt_thread_sample(mt_call *call, mt_thread *thread, mt_boundary boundary)
{
    if (!thread->counters)
        return;
    bool whole_call = boundary == MT_BOUNDARY_EXIT && thread->read_at_start == call->start;
    mt_reading steps[MT_MAX_THREAD_EVENTS];
    const mt_reading *totals = update(thread, whole_call, steps);
    mt_record_sample(call, thread->id, (int64_t)mt_now(), boundary, totals, mt_thread_event_count);
    if (whole_call && mt_settings.interval_ns == 0)
        mt_record_site_counts(call, steps, mt_thread_event_count);
}
