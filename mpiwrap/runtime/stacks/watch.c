#include "runtime/stacks/watch.h"

#include <stdlib.h>
#include <sys/param.h>

#include "runtime/counters/usage.h"
#include "runtime/stacks/places.h"
#include "runtime/state.h"

/* Less time off the CPU than this share is not worth asking the kernel about. */
enum { SPAN_PER_NEGLIGIBLE = 100 };

static int64_t ticks_in(int64_t ns)
{
    return (int64_t)mt_ticks_in(MAX(ns, 0));
}

static int64_t ns_in(int64_t ticks)
{
    return (int64_t)((double)ticks / mt_ticks_per_ns);
}

/* ---- The clocks. ---- */

/* The thread goes on meanwhile. What a torn reading gets wrong, the next one puts right. */
__attribute__((no_sanitize("thread"))) static uint64_t read_recorder(const mt_thread *thread,
                                                                     mt_thread_clocks *clocks)
{
    const volatile mt_call *call = *(mt_call *const volatile *)&thread->call;
    if (!call)
        return 0;
    const volatile mt_slot *slot = call->slot;
    clocks->tool = mt_checked_get((const mt_checked *)&slot->tool_ticks);
    clocks->mpi = call->mpi_ticks;
    clocks->call_start = call->start;
    uint64_t start = slot->call_sum == MT_SLOT_IDLE ? 0 : slot->call_start;
    if (!start || call->end > start || start > clocks->time)
        return 0;
    clocks->mpi += call->special & MT_CALL_PAUSED ? 0 : clocks->time - start;
    return start;
}

__attribute__((no_sanitize("thread"))) static bool is_of_mpi(const mt_thread *thread)
{
    return thread->role == MT_THREAD_MPI;
}

/* A recorder comes from another thread with that one's time in the tool. */
__attribute__((no_sanitize("thread"))) static void notice_recorder(mt_watch *watch, uint64_t tool)
{
    const mt_call *recorder = watch->running.thread->call;
    if (recorder != watch->recorder)
        watch->read.tool = tool;
    watch->recorder = recorder;
}

static int64_t advance(uint64_t *accounted, uint64_t now, uint64_t *total, int64_t *left)
{
    int64_t step = mt_clamp((int64_t)(now - *accounted), 0, *left);
    *accounted += (uint64_t)step;
    *total += (uint64_t)step;
    *left -= step;
    return step;
}

static void read_clocks(mt_survey *seen)
{
    mt_watch *watch = seen->watch;
    mt_thread_clocks *read = &watch->read, now = *read;
    now.mpi = 0;
    now.time = MAX(seen->visit->now, read->time);
    seen->call_start = read_recorder(watch->running.thread, &now);
    notice_recorder(watch, now.tool);
    watch->running.latest_call_start = now.call_start;
    now.mpi += watch->running.unrecorded_mpi;
    seen->io_time = mt_io_time_of(watch->task.os_id);

    mt_span *span = &seen->span;
    mt_thread_times *times = &watch->times;
    span->outside = span->wall = (int64_t)(now.time - read->time);
    advance(&read->paused, mt_paused_ticks(mt_pauses, now.time), &times->paused, &span->outside);
    seen->mpi = advance(&read->mpi, now.mpi, &times->mpi, &span->outside);
    seen->io = advance(&read->io, seen->io_time.ticks, &times->io, &span->outside);
    advance(&read->tool, now.tool, &times->tool, &span->outside);
    read->time = now.time;

    /* A clock that was read late is ahead, and the next span gets that. */
    span->running = MIN(ticks_in(seen->cpu_ns - read->cpu_ns), span->wall);
    seen->is_still = seen->cpu_ns <= read->cpu_ns;
    read->cpu_ns = span->running < span->wall ? MAX(seen->cpu_ns, read->cpu_ns)
                                              : read->cpu_ns + ns_in(span->running);
    if (!seen->is_still)
        watch->ran = now.time;
}

/* The kernel credits a wait in a run queue only when it ends, and not the time that a hypervisor
 * takes. So a thread that has not blocked was preempted, whatever that figure says. */
static int64_t queued_of(mt_survey *seen, int64_t off)
{
    mt_watch *watch = seen->watch;
    bool is_brief = seen->visit->is_last && seen->span.wall < seen->visit->period;
    int64_t total_ns = is_brief ? -1 : mt_task_queued_ns(&watch->task);
    int64_t queued = MIN(ticks_in(total_ns - watch->queued_ns), off);
    if (!seen->is_blocked && watch->found == MT_FOUND_RUNNABLE &&
        off - queued > seen->span.wall / SPAN_PER_NEGLIGIBLE) {
        int64_t blocks = mt_task_blocks(&watch->task);
        queued = blocks >= 0 && blocks == watch->blocks ? off : queued;
        watch->blocks = blocks;
    }
    watch->queued_ns = seen->is_blocked ? total_ns : watch->queued_ns + ns_in(queued);
    return queued;
}

static void ask_scheduler(mt_survey *seen)
{
    mt_watch *watch = seen->watch;
    mt_span *span = &seen->span;
    int64_t off = span->wall - span->running;
    bool was_blocked = watch->found != MT_FOUND_RUNNABLE;
    if (seen->is_still && was_blocked) {
        seen->is_blocked = true;
    } else if (off <= span->wall / SPAN_PER_NEGLIGIBLE && !was_blocked) {
        span->queued = off;
        watch->queued_ns += ns_in(off);
    } else {
        seen->is_still = false;
        seen->is_blocked = watch->task.os_id != mt_own_thread_id() &&
                           mt_task_is_blocked(&watch->task, &seen->block);
        span->queued = queued_of(seen, off);
    }
    span->blocked = off - span->queued;
}

/* Frequent visits cost up to 1% of the time, so each block earns them only for a while. */
static void note_restlessness(const mt_survey *seen)
{
    enum { RESTLESS_PER_BLOCKED = 50 };
    mt_watch *watch = seen->watch;
    uint64_t now = seen->visit->now;
    int64_t blocked = MAX(seen->span.blocked, seen->io);
    if (!seen->is_still && blocked > seen->span.wall / SPAN_PER_NEGLIGIBLE)
        watch->restless_until =
            MIN(MAX(watch->restless_until, now) + RESTLESS_PER_BLOCKED * (uint64_t)blocked,
                now + mt_ticks_in(MT_RESTLESS_NS));
}

/* ---- The visit. ---- */

static void follow(mt_survey *seen)
{
    mt_watch *watch = seen->watch;
    ask_scheduler(seen);
    if (seen->is_blocked)
        mt_split_note_blocked(&watch->split,
                              !seen->call_start && !seen->io_time.since && !mt_state_is_paused());
    note_restlessness(seen);
    int64_t blocked = mt_split_blocked(&watch->split, &seen->span);
    mt_places_follow_blocked(seen, blocked);
    mt_places_follow_running(seen, blocked);
}

/* A thread of MPI's works for MPI or waits for such work, and its stacks are of no use. */
static void follow_library(mt_survey *seen)
{
    mt_watch *watch = seen->watch;
    int64_t working = MIN(seen->span.running, seen->span.outside);
    watch->times.mpi += (uint64_t)working;
    watch->times.blocked += (uint64_t)(seen->span.outside - working);
    watch->ran = 0;
}

void mt_watch_visit(mt_watch *watch, const mt_visit *visit)
{
    const mt_thread *thread = watch->running.thread;
    mt_survey seen = {.watch = watch,
                      .visit = visit,
                      .thread = thread->id,
                      .cpu_ns = mt_thread_cpu_ns(thread->os_id, MT_CPU_EXACT)};
    bool is_gone = seen.cpu_ns < 0, is_last = visit->is_last || is_gone;
    if (!is_gone) {
        read_clocks(&seen);
        (is_of_mpi(thread) ? follow_library : follow)(&seen);
    }
    int64_t unrecorded = (int64_t)(watch->read.time - watch->recorded);
    bool is_active = watch->ran > watch->recorded;
    if (!is_last && watch->recorded &&
        unrecorded < (is_active ? MT_PERIODS_PER_RECORD * visit->period : visit->longest_stay))
        return;
    if (is_gone && watch->recorded == watch->read.time && !visit->is_last)
        return;
    mt_places_record_stay(&seen);
    mt_record_times(thread->id, watch->read.time, &watch->times, is_last);
    watch->recorded = watch->read.time;
}

mt_watch *mt_watch_create(mt_thread *thread, bool is_new)
{
    mt_watch *watch = calloc(1, sizeof *watch);
    if (!watch)
        return NULL;
    watch->running.thread = thread;
    watch->task.os_id = thread->os_id;
    watch->latest = (mt_place){MT_NO_FRAME, MT_DOING_PREEMPTED};
    mt_thread_clocks *read = &watch->read;
    if (!is_new && !is_of_mpi(thread)) {
        watch->queued_ns = mt_task_queued_ns(&watch->task);
        watch->blocks = mt_task_blocks(&watch->task);
        for (mt_cpu_clock clock = MT_CPU_TICKED; clock <= MT_CPU_TICKED_USER; clock++)
            watch->ticked_ns[clock] = mt_thread_cpu_ns(thread->os_id, clock);
    }
    read->cpu_ns = mt_thread_cpu_ns(thread->os_id, MT_CPU_EXACT);
    watch->times.born = watch->ran = read->time = mt_now();
    read->paused = mt_paused_ticks(mt_pauses, read->time);
    read->io = mt_io_time_of(thread->os_id).ticks;
    read_recorder(thread, read);
    notice_recorder(watch, read->tool);
    return watch;
}

void mt_watch_free(mt_watch *watch)
{
    mt_running_close(&watch->running);
    mt_task_close(&watch->task);
    free(watch);
}
