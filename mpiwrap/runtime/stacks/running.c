#include "runtime/stacks/running.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/calls/paths.h"
#include "runtime/probes/waiting.h"
#include "runtime/stacks/limit.h"
#include "runtime/stacks/pauses.h"
#include "runtime/stacks/split.h"
#include "runtime/stacks/tree.h"
#include "runtime/state.h"
#include "runtime/unwind/unwind.h"

enum { RECENT_PERIODS = 16, MOST_UNSAMPLED_PERIODS = 6 };
enum { IO_FINDINGS_TO_FORGET = 3 };
enum { PERIODS_BEFORE_SCOUT = 2, SCOUT_PERIOD_NS = 200000 };
/* The code that follows a longer time in the kernel is no likelier than any to have caused it. */
enum { MOST_GUESSED_PERIODS = 8, MOST_QUIET_PERIODS = 100 };

static const mt_neighbour unknown_caller = {{MT_NO_FRAME, MT_DOING_KERNEL}, false, false, 0};

typedef struct {
    mt_running *running;
    mt_running_span *span;
    int64_t period;
    uint64_t now;
    int64_t now_ns;
    bool has_samples;
} reading;

static mt_stack unwound;

/* ---- The ring, and the counters that its samples carry. ---- */

static int *factors_of(const mt_event_set *set, size_t team_size)
{
    int *factors = calloc(mt_thread_event_count * team_size, sizeof *factors);
    for (size_t i = 0; factors && i < mt_thread_event_count; i++)
        for (size_t k = 0; k < team_size && !mt_thread_events[i].is_task_clock; k++)
            factors[i * team_size + k] = mt_event_set_team_factor(set, i, k);
    return factors;
}

/* The ring joins the thread's counters: a copy of them would not fit the PMU beside them. */
bool mt_running_open(mt_running *running, int64_t period_ns)
{
    mt_thread *thread = running->thread;
    mt_ring_options options = {thread->os_id, period_ns, -1, mt_unwind_has_scripts(), false};
    size_t team_size = 0;
    mt_running_close(running);
    pthread_mutex_lock(&thread->lock);
    const mt_event_set *set = thread->counters ? mt_counters_set(thread->counters) : NULL;
    options.leader = set ? mt_event_set_team(set, &team_size) : -1;
    if (options.leader >= 0 && team_size < MT_MAX_RING_COUNTS &&
        (running->ring = mt_ring_open(&options)) && running->ring->count_count == team_size + 1)
        running->factors = factors_of(set, team_size);
    pthread_mutex_unlock(&thread->lock);
    options.leader = -1;
    if (!running->ring)
        running->ring = mt_ring_open(&options);
    return running->ring;
}

void mt_running_close(mt_running *running)
{
    mt_ring_close(running->ring);
    mt_ring_close(running->scout.ring);
    free(running->factors);
    memset(&running->scout, 0, sizeof running->scout);
    running->ring = NULL;
    running->factors = NULL;
}

static size_t counts_of(const mt_running *running, const uint64_t *steps, bool of_faults,
                        bool of_others, mt_reading *counts)
{
    size_t count = 0, team_size = running->ring->count_count - 1;
    for (size_t i = 0; steps && running->factors && i < mt_thread_event_count; i++) {
        int64_t value = 0;
        for (size_t k = 0; k < team_size; k++)
            value += running->factors[i * team_size + k] * (int64_t)steps[k];
        if (value && (mt_thread_events[i].is_page_faults ? of_faults : of_others))
            counts[count++] = (mt_reading){.event = mt_thread_events[i].id, .value = value};
    }
    return count;
}

/* ---- Samples inside MPI. ---- */

void mt_running_note_followed(mt_running *running, const mt_call *call)
{
    _Atomic uint64_t *times = running->followed[running->followed_count++ % MT_FOLLOWED_CALLS];
    times[1] = 0;
    times[0] = call->start;
    times[1] = call->end;
}

static bool is_followed(const mt_running *running, uint64_t time)
{
    for (size_t i = 0; i < MT_FOLLOWED_CALLS; i++)
        if (time >= running->followed[i][0] && time <= running->followed[i][1])
            return true;
    return false;
}

static bool is_mpi(const mt_frame *frame)
{
    return frame->module && strstr(frame->module->path, "/libmpi");
}

/* A call that has passed the recorder by may have left no frame of ours. Its site may be new. */
static bool cut_at_unrecorded_call(mt_stack *stack, int32_t *site)
{
    static bool marks[MT_MAX_FRAMES];
    size_t caller = 0;
    for (size_t i = 1; i < stack->count; i++) {
        mt_frame *frame = &stack->frames[i];
        caller = is_mpi(frame - 1) && !is_mpi(frame) ? i : caller;
        marks[i] = frame->calls_tool;
        frame->calls_tool = true;
    }
    if (mt_path_of_sample(stack, site))
        return true;
    for (size_t i = 1; i < stack->count; i++)
        stack->frames[i].calls_tool = marks[i];
    stack->count -= caller;
    memmove(stack->frames, stack->frames + caller, stack->count * sizeof *stack->frames);
    return caller;
}

static void record_unrecorded(mt_running *running, mt_path_sample path)
{
    const mt_path_sample *before = &running->unrecorded;
    if (before->time > running->latest_call_start && before->site == path.site)
        path.since = MIN(before->since, path.time);
    running->unrecorded = path;
    running->unrecorded_mpi += path.ticks;
    mt_path_source source =
        path.site == MT_NO_SITE ? MT_PATH_UNRECORDED_NO_SITE : MT_PATH_UNRECORDED;
    path.site = MAX(path.site, 0);
    mt_record_sampled_path(running->thread->id, source, path);
}

bool mt_running_take_path(mt_running *running, mt_stack *stack, uint64_t time, uint64_t ticks)
{
    mt_path_sample path = {MT_NO_SITE, MT_NO_FRAME, time, ticks, time};
    bool is_hidden = mt_limit_hides(time, running->latest_call_start);
    if (!(is_hidden ? cut_at_unrecorded_call : mt_path_of_sample)(stack, &path.site)) {
        running->unrecorded.time = 0;
        return false;
    }
    if (is_hidden || path.site != MT_NO_SITE)
        path.frame = mt_tree_add(stack);
    if (is_hidden)
        record_unrecorded(running, path);
    else if (path.site != MT_NO_SITE)
        mt_record_sampled_path(running->thread->id, MT_PATH_SAMPLED, path);
    return true;
}

/* ---- Samples outside. ---- */

static bool calls_system(const mt_stack *stack)
{
    const mt_code_module *module = stack->count ? stack->frames[0].module : NULL;
    return module && (strstr(module->path, "/libc.so") || strstr(module->path, "/libc-") ||
                      strstr(module->path, "/libpthread") || strstr(module->path, "vdso"));
}

bool mt_running_only_does_io(const mt_running *running)
{
    return running->io.in_a_row >= IO_FINDINGS_TO_FORGET;
}

void mt_running_note_io(mt_running *running, int32_t frame, uint64_t time)
{
    running->io.frame = frame;
    running->io.time = time;
    running->io.in_a_row += !mt_running_only_does_io(running);
    if (!mt_running_only_does_io(running))
        return;
    running->previous.calls_system = running->previous.follows_unseen = false;
    running->system_caller.time = 0;
}

static void record_unseen(reading *state, const mt_neighbour *at, int64_t ticks, uint64_t end)
{
    mt_running *running = state->running;
    mt_running_span *span = state->span;
    int32_t thread = running->thread->id;
    if (at->place.state >= MT_DOING_MPI)
        return;
    int64_t io = MIN(ticks, span->unplaced_io);
    int64_t own = mt_clamp(running->unsampled + state->period / 2, 0, ticks);
    if (own < ticks || io == ticks) {
        span->unplaced_io -= io;
        own = MIN(own, ticks - io);
        bool was_seen_in_io =
            running->io.time && running->io.time + RECENT_PERIODS * (uint64_t)state->period > end;
        mt_place place = {was_seen_in_io ? running->io.frame : at->place.frame, MT_DOING_IO};
        mt_record_stay(thread, (mt_stay){place, MT_TIME_IO, end, (uint64_t)io}, NULL, 0);
    }
    running->unsampled -= own;
    span->sampled += own;
    mt_record_stay(thread, (mt_stay){at->place, MT_TIME_RUNNING, end, (uint64_t)own}, NULL, 0);
}

/* Without privileges, steps that end in the kernel give no sample. They go to a sample beside them
 * that was making a system call, else to a recent such one, else to the neighbour that more likely
 * uses the kernel. */
static const mt_neighbour *caller_of_unseen(const reading *state, const mt_neighbour *next,
                                            uint64_t steps)
{
    const mt_neighbour *previous = &state->running->previous,
                       *recent = &state->running->system_caller;
    if (next->calls_system || previous->calls_system)
        return next->calls_system && !(previous->calls_system && previous->follows_unseen)
                   ? next
                   : previous;
    if (recent->time &&
        recent->time + (RECENT_PERIODS + steps) * (uint64_t)state->period > next->time)
        return recent;
    if (steps > MOST_GUESSED_PERIODS && !previous->follows_unseen)
        return &unknown_caller;
    return previous->follows_unseen ? previous : next;
}

static bool has_faults_elsewhere(const mt_ring_sample *sample)
{
    return sample->missed > 1;
}

static void note_steps(mt_running *running, mt_unseen_steps more)
{
    size_t i = 0;
    mt_unseen_steps *places = running->scout.places;
    while (i < running->scout.place_count && places[i].place.frame != more.place.frame)
        i++;
    if (i == running->scout.place_count && i < MT_SCOUTED_PLACES)
        places[running->scout.place_count++] = (mt_unseen_steps){.place = more.place};
    mt_unseen_steps *at = &places[MIN(i, MT_SCOUTED_PLACES - 1)];
    at->steps += more.steps;
    at->end = more.end;
    running->scout.steps += more.steps;
}

/* The page faults since the sample before go where the time went. */
static void share_out_faults(const mt_running *running, const mt_ring_sample *sample)
{
    mt_reading left[MT_MAX_THREAD_EVENTS], counts[MT_MAX_THREAD_EVENTS];
    size_t count = counts_of(running, sample->steps, true, false, left);
    uint64_t left_steps = running->scout.steps;
    for (const mt_unseen_steps *at = running->scout.places; count && left_steps; at++) {
        for (size_t i = 0; i < count; i++) {
            counts[i] = left[i];
            counts[i].value = left[i].value * (int64_t)at->steps / (int64_t)left_steps;
            left[i].value -= counts[i].value;
        }
        left_steps -= at->steps;
        if (at->place.state < MT_DOING_MPI)
            mt_record_stay(running->thread->id, (mt_stay){at->place, MT_TIME_RUNNING, at->end, 1},
                           counts, count);
    }
}

static void place_unseen(reading *state, const mt_ring_sample *sample, const mt_neighbour *next)
{
    mt_running *running = state->running;
    uint64_t steps = sample->missed - MIN(sample->missed, running->scout.steps);
    uint64_t end = next->time - MIN((uint64_t)state->period, next->time);
    if (steps) {
        const mt_neighbour *caller = caller_of_unseen(state, next, steps);
        record_unseen(state, caller, (int64_t)steps * state->period, end);
        note_steps(running, (mt_unseen_steps){caller->place, steps, end});
    }
    if (has_faults_elsewhere(sample))
        share_out_faults(running, sample);
}

static void record_outside(reading *state, const mt_ring_sample *sample, const mt_stack *stack,
                           mt_neighbour *seen)
{
    mt_running_span *span = state->span;
    mt_doing doing = sample->in_kernel ? MT_DOING_KERNEL : MT_DOING_USER;
    mt_stay stay = {
        {mt_tree_add(stack), MT_DOING_IO}, MT_TIME_IO, seen->time, (uint64_t)state->period};
    seen->place = stay.place;
    if (!span->has_io || !stack->is_in_io) {
        stay.kind = MT_TIME_RUNNING;
        stay.place.state = mt_waiting_judge(stack, doing);
        seen->place.state = mt_waiting_judge(stack, MT_DOING_KERNEL);
        size_t index = span->place_count++ % MT_SPAN_PLACES;
        span->places[index].place =
            (mt_place){stay.place.frame, mt_waiting_judge(stack, MT_DOING_PREEMPTED)};
        span->places[index].time = seen->time;
        span->sampled += state->period;
        state->running->unsampled -= state->period;
        state->running->io.in_a_row = 0;
    } else {
        mt_running_note_io(state->running, stay.place.frame, seen->time);
    }
    mt_reading counts[MT_MAX_THREAD_EVENTS];
    const mt_running *running = state->running;
    mt_record_stay(running->thread->id, stay, counts,
                   counts_of(running, sample->steps, !has_faults_elsewhere(sample), true, counts));
}

static uint64_t time_of(const reading *state, const mt_ring_sample *sample)
{
    int64_t age = (int64_t)((double)(state->now_ns - sample->node_ns) * mt_ticks_per_ns);
    return (uint64_t)MAX((int64_t)state->now - age, 1);
}

static void take(void *context, const mt_ring_sample *sample)
{
    reading *state = context;
    mt_running *running = state->running;
    mt_neighbour seen = {
        {MT_NO_FRAME, MT_DOING_MPI}, false, sample->missed > 0, time_of(state, sample)};
    uint64_t long_call_start = state->span->long_call_start;
    bool is_known = mt_pauses_cover(seen.time) || is_followed(running, seen.time) ||
                    (long_call_start && seen.time >= long_call_start);
    if (!is_known && sample->registers) {
        mt_unwind_sample(running->thread->os_id, sample->registers, sample->stack,
                         sample->stack_bytes, &unwound);
        seen.calls_system = calls_system(&unwound);
        double ticks = (double)state->period * (double)(1 + sample->missed) * state->span->slowdown;
        if (!mt_running_take_path(running, &unwound, seen.time, (uint64_t)ticks) &&
            !(unwound.count && unwound.frames[0].calls_tool))
            record_outside(state, sample, &unwound, &seen);
    }
    if (sample->missed)
        place_unseen(state, sample, &seen);
    running->scout.steps = running->scout.place_count = 0;
    running->scout.has_found = false;
    running->previous = seen;
    if (seen.calls_system && seen.place.state < MT_DOING_MPI)
        running->system_caller = seen;
    state->has_samples = true;
}

/* ---- The scout. A thread that is nearly always in the kernel may go without a sample for seconds.
 * A fast timer then waits for its next moment outside, which tells who has called the kernel. ----
 */

static void take_scouted(void *context, const mt_ring_sample *sample)
{
    reading *state = context;
    mt_running *running = state->running;
    uint64_t time = time_of(state, sample);
    if (!sample->registers || mt_pauses_cover(time))
        return;
    int32_t site;
    mt_unwind_sample(running->thread->os_id, sample->registers, sample->stack, sample->stack_bytes,
                     &unwound);
    int64_t waited = (int64_t)mt_ticks_in((int64_t)sample->missed * SCOUT_PERIOD_NS);
    /* One that had not to wait may have come just after a stretch that is known already. */
    bool is_timely =
        waited ? waited < MOST_GUESSED_PERIODS * state->period : !running->previous.follows_unseen;
    bool is_caller = !unwound.is_in_io && (calls_system(&unwound) || is_timely);
    if (!is_caller || !unwound.count || unwound.frames[0].calls_tool ||
        cut_at_unrecorded_call(&unwound, &site))
        return;
    running->previous = (mt_neighbour){
        {mt_tree_add(&unwound), mt_waiting_judge(&unwound, MT_DOING_KERNEL)}, true, true, time};
    running->scout.has_found = true;
}

static uint64_t quiet_steps(const reading *state)
{
    const mt_running *running = state->running;
    return (uint64_t)(MAX(MIN(running->scout.quiet, running->unsampled), 0) / state->period);
}

static void place_quiet(reading *state)
{
    mt_running *running = state->running;
    uint64_t steps = quiet_steps(state);
    int64_t ticks = (int64_t)steps * state->period;
    bool is_known = running->previous.calls_system;
    if (!is_known && steps <= PERIODS_BEFORE_SCOUT)
        return;
    const mt_neighbour *caller = is_known ? &running->previous : &unknown_caller;
    record_unseen(state, caller, ticks, state->now);
    running->scout.quiet -= ticks;
    if (steps)
        note_steps(running, (mt_unseen_steps){caller->place, steps, state->now});
}

static void send_scout(reading *state)
{
    mt_running *running = state->running;
    int64_t most = state->span->most_running;
    running->scout.quiet = state->has_samples
                               ? MIN(most, (int64_t)(state->now - running->previous.time))
                               : running->scout.quiet + most;
    if (running->scout.has_found || state->span->is_last || quiet_steps(state) > MOST_QUIET_PERIODS)
        place_quiet(state);
    bool is_wanted = !state->span->is_last && running->ring->period_ns > 4 * SCOUT_PERIOD_NS &&
                     (running->scout.has_found || quiet_steps(state) >= PERIODS_BEFORE_SCOUT);
    if (is_wanted && !running->scout.ring && most > 0)
        running->scout.ring = mt_ring_open(&(mt_ring_options){
            running->thread->os_id, SCOUT_PERIOD_NS, -1, false, .is_single = true});
}

/* It ends before the next sample, which is no sooner than its own. */
static void hear_scout(reading *state)
{
    mt_ring **ring = &state->running->scout.ring;
    if (!*ring || !(mt_ring_has_samples(*ring) || mt_ring_has_samples(state->running->ring)))
        return;
    mt_ring_drain(*ring, take_scouted, state);
    mt_ring_close(*ring);
    *ring = NULL;
}

void mt_running_read(mt_running *running, mt_running_span *span)
{
    reading state = {
        running, span, (int64_t)mt_ticks_in(running->ring->period_ns), mt_now(), mt_clock_node_ns(),
        false};
    running->unsampled += span->most_running;
    hear_scout(&state);
    mt_ring_drain(running->ring, take, &state);
    if (state.has_samples)
        running->unsampled =
            mt_clamp(running->unsampled, -state.period, MOST_UNSAMPLED_PERIODS * state.period);
    if (!running->ring->sees_kernel)
        send_scout(&state);
}
