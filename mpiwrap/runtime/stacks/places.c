#include "runtime/stacks/places.h"

#include <sys/param.h>

#include "runtime/counters/usage.h"
#include "runtime/probes/waiting.h"
#include "runtime/stacks/in_mpi.h"
#include "runtime/stacks/limit.h"
#include "runtime/stacks/tree.h"
#include "runtime/state.h"
#include "runtime/unwind/unwind.h"

static const double MEMORY = 0.75;

static mt_stack stack;

/* ---- Off the CPU. ---- */

void mt_places_record_stay(mt_survey *seen)
{
    mt_record_stay(seen->thread, seen->watch->stay, NULL, 0);
    seen->watch->stay.ticks = 0;
}

/* False if the thread has moved meanwhile. */
static bool unwind_blocked(const mt_survey *seen)
{
    pid_t os_id = seen->watch->task.os_id;
    mt_unwind_blocked(os_id, seen->block.stack_pointer, seen->block.address, &stack);
    return mt_thread_cpu_ns(os_id, MT_CPU_EXACT) == seen->cpu_ns;
}

/* A short call ends before it is unwound. A later one from that place has the same callers. */
static bool unwind_io(const mt_survey *seen)
{
    pid_t os_id = seen->watch->task.os_id;
    if (seen->is_blocked && unwind_blocked(seen))
        return true;
    mt_unwind_blocked(os_id, seen->io_time.stack_pointer, seen->io_time.address, &stack);
    mt_io_time after = mt_io_time_of(os_id);
    return after.since == seen->io_time.since ||
           (stack.reached_root && after.stack_pointer == seen->io_time.stack_pointer &&
            after.address == seen->io_time.address);
}

static void find_in_io(mt_survey *seen)
{
    mt_watch *watch = seen->watch;
    if (!unwind_io(seen))
        return;
    int64_t ticks = mt_clamp(seen->io, MIN(seen->span.wall, seen->visit->period), seen->span.wall);
    watch->stay = (mt_stay){
        {mt_tree_add(&stack), MT_DOING_IO}, MT_TIME_IO, seen->visit->now, (uint64_t)ticks};
    watch->found = seen->is_blocked ? MT_FOUND_IN_IO : MT_FOUND_RUNNABLE;
    watch->found_in_io = seen->visit->now;
    if (!seen->is_blocked)
        mt_running_note_io(&watch->running, watch->stay.place.frame, seen->visit->now);
}

/* A finding stands for the time between visits, however long the block was: short ones are found
 * less often. Only a visit after a longer gap goes by the time that the thread was blocked. */
static void find_blocked(mt_survey *seen)
{
    mt_watch *watch = seen->watch;
    const mt_visit *visit = seen->visit;
    int64_t wall = seen->span.wall;
    if (seen->call_start || mt_state_is_paused()) {
        watch->found = MT_FOUND_BLOCKED_IN_MPI;
        if (!mt_state_is_paused() && !mt_survey_long_call_start(seen) && unwind_blocked(seen))
            mt_in_mpi_take_path(&watch->running, &stack, visit->now,
                                (uint64_t)MIN(wall, visit->period));
        return;
    }
    if (!unwind_blocked(seen) ||
        (mt_limit_hides(visit->now, watch->running.latest_call_start) &&
         mt_in_mpi_take_path(&watch->running, &stack, visit->now, (uint64_t)wall)) ||
        (stack.count && stack.frames[0].calls_tool))
        return;
    int64_t ticks = mt_clamp(watch->unplaced_blocked, MIN(wall, visit->period), wall);
    mt_place place = {mt_tree_add(&stack), mt_waiting_judge(&stack, seen->block.seen)};
    watch->unplaced_blocked -= ticks;
    watch->stay = (mt_stay){place, MT_TIME_BLOCKED, visit->now, (uint64_t)ticks};
    watch->found = MT_FOUND_BLOCKED;
    if (!watch->sampled ||
        watch->sampled + (uint64_t)(MT_RECENT_PERIODS * visit->period) < visit->now)
        watch->latest = (mt_place){place.frame, mt_waiting_judge(&stack, MT_DOING_PREEMPTED)};
}

static void extend_stay(mt_survey *seen, int64_t ticks, uint64_t end)
{
    mt_watch *watch = seen->watch;
    if (ticks <= 0 || (watch->found != MT_FOUND_BLOCKED && watch->found != MT_FOUND_IN_IO))
        return;
    watch->unplaced_blocked -= watch->found == MT_FOUND_BLOCKED ? ticks : 0;
    watch->stay.ticks += (uint64_t)ticks;
    watch->stay.end = end;
}

void mt_places_follow_blocked(mt_survey *seen, int64_t blocked)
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
    mt_places_record_stay(seen);
    watch->found = MT_FOUND_RUNNABLE;
    bool sees_kernel = watch->running.ring && watch->running.ring->sees_kernel;
    if (seen->io_time.since && (seen->is_blocked || !sees_kernel))
        find_in_io(seen);
    else if (seen->is_blocked)
        find_blocked(seen);
    mt_places_record_stay(seen);
    watch->unplaced_blocked = mt_clamp(watch->unplaced_blocked, -visit->period, visit->period);
}

/* ---- On it, or waiting for it. ---- */

static void record_measured(const mt_survey *seen, mt_place place, uint64_t end, int64_t ticks)
{
    mt_record_stay(seen->thread, (mt_stay){place, MT_TIME_MEASURED, end, (uint64_t)ticks}, NULL, 0);
}

static bool is_worth_a_record(const mt_survey *seen, int64_t ticks)
{
    return ticks >= (seen->visit->is_last ? 1 : seen->visit->period);
}

/* Without a ring there is no stack, and the kernel's ticks tell its share. */
static void record_unsampled(mt_survey *seen, int64_t running)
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

/* A thread that yields beside a busy one hardly runs, so no sample finds it. It is visited as often
 * as a blocked one, lest the end of its wait go to the samples that follow. */
static bool find_yielding(mt_watch *watch, const mt_visit *visit)
{
    mt_yield yield = mt_yield_of(watch->task.os_id);
    if (!yield.number)
        return false;
    mt_unwind_blocked(watch->task.os_id, yield.stack_pointer, yield.address, &stack);
    if (mt_yield_of(watch->task.os_id).number != yield.number)
        return false;
    watch->latest = (mt_place){mt_tree_add(&stack), mt_waiting_judge(&stack, MT_DOING_IDLE)};
    watch->restless_until =
        MAX(watch->restless_until, visit->now + (uint64_t)(MT_PERIODS_PER_RECORD * visit->period));
    return true;
}

/* A thread is preempted where it runs; one that hardly runs, where it wakes. */
static void record_preempted(mt_survey *seen, const mt_running_span *samples, int64_t preempted)
{
    mt_watch *watch = seen->watch;
    size_t count = MIN(samples->place_count, MT_SPAN_PLACES);
    bool is_yielding = false;
    if (count) {
        size_t last = (samples->place_count - 1) % MT_SPAN_PLACES;
        watch->latest = samples->places[last].place;
        watch->sampled = samples->places[last].time;
    } else if (seen->io > 0 && mt_running_only_does_io(&watch->running)) {
        watch->latest = (mt_place){watch->running.io.frame, MT_DOING_PREEMPTED};
    } else if (preempted > 0 && watch->running.ring && !seen->call_start) {
        is_yielding = find_yielding(watch, seen->visit);
    }
    int64_t *ticks = &watch->unplaced_preempted;
    bool awaits_sample = !count && !is_yielding && watch->running.ring && !seen->visit->is_last &&
                         *ticks < MT_PERIODS_PER_RECORD * seen->visit->period;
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

static void record_preempted_in_mpi(mt_survey *seen, int64_t queued_inside)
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

/* Calls on files are nearly all kernel time, so steps without a sample are first taken for theirs.
 * Where the thread also waited for a CPU, the clocks alone would leave room for both. */
static int64_t running_beside_io(const mt_survey *seen, int64_t blocked)
{
    const mt_span *span = &seen->span;
    int64_t runnable_in_io = MAX(seen->io - (span->blocked - blocked), 0);
    return mt_clamp(span->running - runnable_in_io, 0, mt_split_most_running(span, blocked));
}

void mt_places_follow_running(mt_survey *seen, int64_t blocked)
{
    mt_watch *watch = seen->watch;
    const mt_span *span = &seen->span;
    const mt_visit *visit = seen->visit;
    bool is_found_in_io =
        watch->found_in_io &&
        watch->found_in_io + (uint64_t)(MT_RECENT_PERIODS * visit->period) > visit->now;
    watch->runnable = watch->runnable * MEMORY + (double)(span->running + span->queued);
    watch->on_cpu = watch->on_cpu * MEMORY + (double)span->running;
    mt_running_span samples = {.most_running = running_beside_io(seen, blocked),
                               .unplaced_io = is_found_in_io ? 0 : seen->io,
                               .has_io = seen->io > 0,
                               .is_last = visit->is_last,
                               .slowdown = (watch->runnable + 1) / (watch->on_cpu + 1),
                               .long_call_start = mt_survey_long_call_start(seen)};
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
