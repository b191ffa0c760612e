#include "runtime/calls/sampling.h"

#include "runtime/node/node.h"
#include "runtime/section.h"
#include "runtime/state.h"
#include "runtime/threads/list.h"

enum { FIRST_COST_CEILING_NS = 10000, WORKERS_INTERVAL_NS = 200000000 };

static _Atomic uint64_t workers_due;

/* The cost is a running mean, in which a reading that was preempted counts for little. */
static void read_own(mt_call *call, mt_boundary boundary)
{
    mt_thread *thread = call->thread;
    uint64_t before = mt_now();
    if (before < thread->counters_due)
        return;
    pthread_mutex_lock(&thread->lock);
    mt_thread_sample(call, thread, boundary);
    bool has_counters = thread->counters;
    pthread_mutex_unlock(&thread->lock);

    uint64_t now = mt_now(), ticks = now - before, known = thread->reading_ticks;
    uint64_t ceiling = known ? 4 * known : mt_ticks_in(FIRST_COST_CEILING_NS);
    ticks = ticks < ceiling ? ticks : ceiling;
    thread->reading_ticks = known ? (7 * known + ticks) / 8 : ticks;
    if (!has_counters)
        thread->counters_due = UINT64_MAX;
    else if (mt_settings.interval_ns == MT_INTERVAL_AUTO)
        thread->counters_due = now + MT_INTERVAL_PER_COST * thread->reading_ticks;
    else if (mt_settings.interval_ns)
        thread->counters_due = now + mt_ticks_in(mt_settings.interval_ns);
}

static void read_node(mt_call *call, mt_boundary boundary)
{
    mt_thread *thread = call->thread;
    if (mt_now() < thread->node_due)
        return;
    int64_t wait_ns = mt_node_boundary(call, boundary);
    thread->node_due = wait_ns < 0 ? UINT64_MAX : wait_ns ? mt_now() + mt_ticks_in(wait_ns) : 0;
}

static void read_worker(mt_call *call, mt_thread *thread)
{
    if (!thread->calls_mpi)
        mt_thread_sample(call, thread, MT_BOUNDARY_NONE);
}

static void read_workers(mt_call *call)
{
    uint64_t before = mt_now(), due = workers_due;
    if (before < due || !atomic_compare_exchange_strong(&workers_due, &due, UINT64_MAX))
        return;
    mt_thread_list_lock();
    mt_thread_list_survey(call, MT_THREAD_WORKER);
    mt_thread_list_each(call, read_worker);
    mt_thread_list_unlock();
    uint64_t now = mt_now(), by_cost = MT_INTERVAL_PER_COST * (now - before);
    uint64_t least =
        mt_ticks_in(mt_settings.interval_ns > WORKERS_INTERVAL_NS ? mt_settings.interval_ns
                                                                  : WORKERS_INTERVAL_NS);
    workers_due = now + (by_cost > least ? by_cost : least);
}

/* The thread's own counters are read nearest to the call, so that the other reads are not in it. */
void mt_call_boundary(mt_call *call, mt_boundary boundary)
{
    mt_thread *thread = call->thread;
    if (mt_state != MT_STATE_RECORDING || mt_state_is_paused() || mt_section_is_open())
        return;
    mt_section_enter();
    if (boundary == MT_BOUNDARY_EXIT)
        read_own(call, boundary);
    read_node(call, boundary);
    read_workers(call);
    uint64_t due_before = thread->counters_due;
    if (boundary == MT_BOUNDARY_ENTRY)
        read_own(call, boundary);
    call->due = thread->counters_due < thread->node_due ? thread->counters_due : thread->node_due;
    call->end_due = call->due < call->end_due ? call->due : call->end_due;
    mt_section_leave(call);
    if (boundary == MT_BOUNDARY_ENTRY) {
        call->start = mt_now();
        if (thread->counters_due != due_before || !due_before)
            thread->read_at_start = call->start;
    }
}
