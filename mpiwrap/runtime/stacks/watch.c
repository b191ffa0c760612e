#include "runtime/stacks/watch.h"

#include <stdlib.h>
#include <sys/param.h>

#include "runtime/counters/usage.h"
#include "runtime/probes/io_time.h"
#include "runtime/probes/waiting.h"
#include "runtime/stacks/limit.h"
#include "runtime/stacks/tree.h"
#include "runtime/state.h"
#include "runtime/unwind/unwind.h"

/* Less time off the CPU than this share is not worth asking the kernel about. */
enum { SPAN_PER_NEGLIGIBLE = 100, PERIODS_PER_RECORD = 4, RECENT_PERIODS = 100 };

static const double MEMORY = 0.75;

/* One visit. */
typedef struct {
    mt_watch *watch;
    const mt_visit *visit;
    int32_t thread;
    mt_span span;
    int64_t mpi, io;     /* parts of the span */
    int64_t cpu_ns;      /* the thread's clock */
    uint64_t call_start; /* of the MPI call that it is in, or 0 */
    mt_io_time io_time;
    bool is_still, is_blocked; /* the first: it has not run since the last visit */
    mt_task_block block;
} survey;

static mt_stack stack;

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

static void read_clocks(survey *seen)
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
static int64_t queued_of(survey *seen, int64_t off)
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

static void ask_scheduler(survey *seen)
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
    if (!seen->is_still && span->blocked > span->wall / SPAN_PER_NEGLIGIBLE)
        watch->blocked = seen->visit->now;
}

/* ---- Off the CPU. ---- */

static void record_stay(survey *seen)
{
    mt_record_stay(seen->thread, seen->watch->stay, NULL, 0);
    seen->watch->stay.ticks = 0;
}

/* False if the thread has moved meanwhile. */
static bool unwind_blocked(const survey *seen)
{
    pid_t os_id = seen->watch->task.os_id;
    mt_unwind_blocked(os_id, seen->block.stack_pointer, seen->block.address, &stack);
    return mt_thread_cpu_ns(os_id, MT_CPU_EXACT) == seen->cpu_ns;
}

static bool unwind_io(const survey *seen)
{
    pid_t os_id = seen->watch->task.os_id;
    if (seen->is_blocked && unwind_blocked(seen))
        return true;
    mt_unwind_blocked(os_id, seen->io_time.stack_pointer, seen->io_time.address, &stack);
    return mt_io_time_of(os_id).since == seen->io_time.since;
}

static uint64_t long_call_start(const survey *seen)
{
    bool is_long = seen->call_start + (uint64_t)seen->visit->period < seen->visit->now;
    return is_long ? seen->call_start : 0;
}

static void find_in_io(survey *seen)
{
    mt_watch *watch = seen->watch;
    if (!unwind_io(seen))
        return;
    int64_t ticks = mt_clamp(seen->io, MIN(seen->span.wall, seen->visit->period), seen->span.wall);
    watch->stay = (mt_stay){
        {mt_tree_add(&stack), MT_DOING_IO}, MT_TIME_IO, seen->visit->now, (uint64_t)ticks};
    watch->found = seen->is_blocked ? MT_FOUND_IN_IO : MT_FOUND_RUNNABLE;
    watch->found_in_io = seen->visit->now;
}

/* A finding stands for the time between visits, however long the block was: short ones are found
 * less often. Only a visit after a longer gap goes by the time that the thread was blocked. */
static void find_blocked(survey *seen)
{
    mt_watch *watch = seen->watch;
    const mt_visit *visit = seen->visit;
    int64_t wall = seen->span.wall;
    if (seen->call_start || mt_state_is_paused()) {
        watch->found = MT_FOUND_BLOCKED_IN_MPI;
        if (!mt_state_is_paused() && !long_call_start(seen) && unwind_blocked(seen))
            mt_running_take_path(&watch->running, &stack, visit->now,
                                 (uint64_t)MIN(wall, visit->period));
        return;
    }
    if (!unwind_blocked(seen) ||
        (mt_limit_hides(visit->now, watch->running.latest_call_start) &&
         mt_running_take_path(&watch->running, &stack, visit->now, (uint64_t)wall)) ||
        (stack.count && stack.frames[0].calls_tool))
        return;
    int64_t ticks = mt_clamp(watch->unplaced_blocked, MIN(wall, visit->period), wall);
    mt_place place = {mt_tree_add(&stack), mt_waiting_judge(&stack, seen->block.seen)};
    watch->unplaced_blocked -= ticks;
    watch->stay = (mt_stay){place, MT_TIME_BLOCKED, visit->now, (uint64_t)ticks};
    watch->found = MT_FOUND_BLOCKED;
    if (!watch->sampled || watch->sampled + (uint64_t)(RECENT_PERIODS * visit->period) < visit->now)
        watch->latest = (mt_place){place.frame, mt_waiting_judge(&stack, MT_DOING_PREEMPTED)};
}

static void extend_stay(survey *seen, int64_t ticks, uint64_t end)
{
    mt_watch *watch = seen->watch;
    if (ticks <= 0 || (watch->found != MT_FOUND_BLOCKED && watch->found != MT_FOUND_IN_IO))
        return;
    watch->unplaced_blocked -= watch->found == MT_FOUND_BLOCKED ? ticks : 0;
    watch->stay.ticks += (uint64_t)ticks;
    watch->stay.end = end;
}

static void follow_blocked(survey *seen, int64_t blocked)
{
    mt_watch *watch = seen->watch;
    const mt_visit *visit = seen->visit;
    int64_t wall = seen->span.wall;
    watch->times.blocked += (uint64_t)blocked;
    watch->unplaced_blocked += blocked;
    if (seen->is_still && seen->is_blocked) {
        extend_stay(seen, watch->found == MT_FOUND_IN_IO ? seen->io : blocked, visit->now);
        return;
    }
    int64_t rest = watch->found == MT_FOUND_IN_IO ? seen->io : blocked;
    rest = MIN(seen->is_blocked ? rest / 2 : rest, wall - visit->period);
    if (wall > 2 * visit->period)
        extend_stay(seen, rest, visit->now - (uint64_t)(wall - rest));
    record_stay(seen);
    watch->found = MT_FOUND_RUNNABLE;
    bool sees_kernel = watch->running.ring && watch->running.ring->sees_kernel;
    if (seen->io_time.since && (seen->is_blocked || !sees_kernel))
        find_in_io(seen);
    else if (seen->is_blocked)
        find_blocked(seen);
    record_stay(seen);
    watch->unplaced_blocked = mt_clamp(watch->unplaced_blocked, -visit->period, visit->period);
}

/* ---- On it, or waiting for it. ---- */

static void record_measured(const survey *seen, mt_place place, uint64_t end, int64_t ticks)
{
    mt_record_stay(seen->thread, (mt_stay){place, MT_TIME_MEASURED, end, (uint64_t)ticks}, NULL, 0);
}

static bool is_worth_a_record(const survey *seen, int64_t ticks)
{
    return ticks >= (seen->visit->is_last ? 1 : seen->visit->period);
}

/* Without a ring there is no stack, and the kernel's ticks tell its share. */
static void record_unsampled(survey *seen, int64_t running)
{
    mt_watch *watch = seen->watch;
    if (!is_worth_a_record(seen, watch->unplaced_running += running))
        return;
    int64_t steps_ns[2];
    for (mt_cpu_clock clock = MT_CPU_TICKED; clock <= MT_CPU_TICKED_USER; clock++) {
        int64_t ns = MAX(mt_thread_cpu_ns(watch->task.os_id, clock), watch->ticked_ns[clock]);
        steps_ns[clock] = ns - watch->ticked_ns[clock];
        watch->ticked_ns[clock] = ns;
    }
    double user = steps_ns[MT_CPU_TICKED_USER] >= steps_ns[MT_CPU_TICKED]
                      ? 1
                      : (double)steps_ns[MT_CPU_TICKED_USER] / (double)steps_ns[MT_CPU_TICKED];
    int64_t ticks = watch->unplaced_running, kernel = (int64_t)((1 - user) * (double)ticks);
    uint64_t now = seen->visit->now;
    record_measured(seen, (mt_place){MT_NO_FRAME, MT_DOING_KERNEL},
                    now - (uint64_t)MIN(ticks - kernel, (int64_t)now), kernel);
    record_measured(seen, (mt_place){MT_NO_FRAME, MT_DOING_USER}, now, ticks - kernel);
    watch->unplaced_running = 0;
}

/* A thread that yields beside a busy one hardly runs, so no sample finds it. */
static void find_yielding(mt_watch *watch)
{
    mt_yield yield = mt_yield_of(watch->task.os_id);
    if (!yield.number)
        return;
    mt_unwind_blocked(watch->task.os_id, yield.stack_pointer, yield.address, &stack);
    if (mt_yield_of(watch->task.os_id).number == yield.number)
        watch->latest = (mt_place){mt_tree_add(&stack), mt_waiting_judge(&stack, MT_DOING_IDLE)};
}

/* A thread is preempted where it runs; one that hardly runs, where it wakes. */
static void record_preempted(survey *seen, const mt_running_span *samples, int64_t preempted)
{
    mt_watch *watch = seen->watch;
    size_t count = MIN(samples->place_count, MT_SPAN_PLACES);
    if (count) {
        size_t last = (samples->place_count - 1) % MT_SPAN_PLACES;
        watch->latest = samples->places[last].place;
        watch->sampled = samples->places[last].time;
    } else if (preempted > 0 && watch->running.ring && !seen->call_start) {
        find_yielding(watch);
    }
    int64_t *ticks = &watch->unplaced_preempted;
    bool awaits_sample = !count && watch->running.ring && !seen->visit->is_last &&
                         *ticks < PERIODS_PER_RECORD * seen->visit->period;
    if (!is_worth_a_record(seen, *ticks += preempted) || awaits_sample)
        return;
    for (; count; count--) {
        int64_t share = *ticks / (int64_t)count;
        record_measured(seen, samples->places[count - 1].place, samples->places[count - 1].time,
                        share);
        *ticks -= share;
    }
    mt_place unknown = {MT_NO_FRAME, MT_DOING_PREEMPTED};
    record_measured(seen, watch->running.ring ? watch->latest : unknown,
                    seen->call_start ? seen->call_start : seen->visit->now, *ticks);
    *ticks = 0;
}

static void record_preempted_in_mpi(survey *seen, int64_t queued_inside)
{
    mt_watch *watch = seen->watch;
    double share = (double)seen->mpi / (double)MAX(seen->span.wall - seen->span.outside, 1);
    int64_t ticks = mt_clamp((int64_t)(share * (double)queued_inside), 0, seen->mpi);
    watch->times.mpi_preempted += (uint64_t)ticks;
    if (!is_worth_a_record(seen, watch->unrecorded_mpi_preempted += ticks))
        return;
    record_measured(seen, (mt_place){MT_NO_FRAME, MT_DOING_MPI}, seen->visit->now,
                    watch->unrecorded_mpi_preempted);
    watch->unrecorded_mpi_preempted = 0;
}

static void follow_running(survey *seen, int64_t blocked)
{
    mt_watch *watch = seen->watch;
    const mt_span *span = &seen->span;
    const mt_visit *visit = seen->visit;
    bool is_found_in_io =
        watch->found_in_io &&
        watch->found_in_io + (uint64_t)(RECENT_PERIODS * visit->period) > visit->now;
    watch->runnable = watch->runnable * MEMORY + (double)(span->running + span->queued);
    watch->on_cpu = watch->on_cpu * MEMORY + (double)span->running;
    mt_running_span samples = {.most_running = mt_split_most_running(span, blocked),
                               .unplaced_io = is_found_in_io ? 0 : seen->io,
                               .has_io = seen->io > 0,
                               .slowdown = (watch->runnable + 1) / (watch->on_cpu + 1),
                               .long_call_start = long_call_start(seen)};
    if (watch->running.ring)
        mt_running_read(&watch->running, &samples);
    else
        samples.sampled = (int64_t)((double)(span->outside - blocked) * (double)span->running /
                                    (double)MAX(span->running + span->queued, 1));
    int64_t running =
        mt_split_running(&watch->split, span, blocked, samples.sampled, visit->period);
    int64_t preempted = span->outside - blocked - running;
    if (!watch->running.ring)
        record_unsampled(seen, running);
    record_preempted(seen, &samples, preempted);
    record_preempted_in_mpi(seen, span->queued - preempted);
}

/* ---- The visit. ---- */

static void follow(survey *seen)
{
    mt_watch *watch = seen->watch;
    ask_scheduler(seen);
    if (seen->is_blocked)
        mt_split_note_blocked(&watch->split,
                              !seen->call_start && !seen->io_time.since && !mt_state_is_paused());
    if (seen->io > seen->span.wall / SPAN_PER_NEGLIGIBLE && !seen->is_still)
        watch->blocked = seen->visit->now;
    int64_t blocked = mt_split_blocked(&watch->split, &seen->span);
    follow_blocked(seen, blocked);
    follow_running(seen, blocked);
}

/* A thread of MPI's works for MPI or waits for such work, and its stacks are of no use. */
static void follow_library(survey *seen)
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
    survey seen = {.watch = watch,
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
        unrecorded < (is_active ? PERIODS_PER_RECORD * visit->period : visit->longest_stay))
        return;
    if (is_gone && watch->recorded == watch->read.time && !visit->is_last)
        return;
    record_stay(&seen);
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
