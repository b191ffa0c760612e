#include "runtime/stacks/unseen.h"

#include "runtime/probes/waiting.h"
#include "runtime/stacks/in_mpi.h"
#include "runtime/stacks/pauses.h"
#include "runtime/stacks/split.h"
#include "runtime/stacks/tree.h"
#include "runtime/unwind/unwind.h"

enum { RECENT_PERIODS = 16 };
enum { PERIODS_BEFORE_SCOUT = 2, SCOUT_PERIOD_NS = 200000 };
/* The code that follows a longer time in the kernel is no likelier than any to have caused it. */
enum { MOST_GUESSED_PERIODS = 8, MOST_QUIET_PERIODS = 100 };

static const mt_neighbour unknown_caller = {{MT_NO_FRAME, MT_DOING_KERNEL}, false, false, 0};

static void record_unseen(mt_ring_reading *state, const mt_neighbour *at, int64_t ticks,
                          uint64_t end)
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

/* Steps go to a sample beside them that was making a system call, else to a recent such one, else
 * to the neighbour that more likely uses the kernel. */
static const mt_neighbour *caller_of_unseen(const mt_ring_reading *state, const mt_neighbour *next,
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
static void share_out_faults(const mt_running *running, mt_reading *left, size_t count)
{
    mt_reading counts[MT_MAX_THREAD_EVENTS];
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

void mt_unseen_place(mt_ring_reading *state, uint64_t missed, const mt_neighbour *next,
                     mt_reading *faults, size_t count)
{
    mt_running *running = state->running;
    uint64_t steps = missed - MIN(missed, running->scout.steps);
    uint64_t end = next->time - MIN((uint64_t)state->period, next->time);
    if (steps) {
        const mt_neighbour *caller = caller_of_unseen(state, next, steps);
        record_unseen(state, caller, (int64_t)steps * state->period, end);
        note_steps(running, (mt_unseen_steps){caller->place, steps, end});
    }
    share_out_faults(running, faults, count);
    running->scout.steps = running->scout.place_count = 0;
    running->scout.has_found = false;
}

/* ---- The scout. ---- */

static void take_scouted(void *context, const mt_ring_sample *sample)
{
    mt_ring_reading *state = context;
    mt_running *running = state->running;
    uint64_t time = mt_sample_time(state, sample);
    if (!sample->registers || mt_pauses_cover(time))
        return;
    int32_t site;
    mt_unwind_sample(running->thread->os_id, sample->registers, sample->stack, sample->stack_bytes,
                     state->stack);
    int64_t waited = (int64_t)mt_ticks_in((int64_t)sample->missed * SCOUT_PERIOD_NS);
    /* One that had not to wait may have come just after a stretch that is known already. */
    bool is_timely =
        waited ? waited < MOST_GUESSED_PERIODS * state->period : !running->previous.follows_unseen;
    bool is_caller = !state->stack->is_in_io && (mt_stack_calls_system(state->stack) || is_timely);
    if (!is_caller || !state->stack->count || state->stack->frames[0].calls_tool ||
        mt_in_mpi_cut_at_call(state->stack, &site))
        return;
    running->previous =
        (mt_neighbour){{mt_tree_add(state->stack), mt_waiting_judge(state->stack, MT_DOING_KERNEL)},
                       true,
                       true,
                       time};
    running->scout.has_found = true;
}

static uint64_t quiet_steps(const mt_ring_reading *state)
{
    const mt_running *running = state->running;
    return (uint64_t)(MAX(MIN(running->scout.quiet, running->unsampled), 0) / state->period);
}

static void place_quiet(mt_ring_reading *state)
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

void mt_unseen_send_scout(mt_ring_reading *state)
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
void mt_unseen_hear_scout(mt_ring_reading *state)
{
    mt_ring **ring = &state->running->scout.ring;
    if (!*ring || !(mt_ring_has_samples(*ring) || mt_ring_has_samples(state->running->ring)))
        return;
    mt_ring_drain(*ring, take_scouted, state);
    mt_ring_close(*ring);
    *ring = NULL;
}
