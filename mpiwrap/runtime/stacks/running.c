#include "runtime/stacks/running.h"

#include <stdlib.h>

#include "runtime/probes/waiting.h"
#include "runtime/spool/file.h"
#include "runtime/stacks/in_mpi.h"
#include "runtime/stacks/pauses.h"
#include "runtime/stacks/split.h"
#include "runtime/stacks/tree.h"
#include "runtime/stacks/unseen.h"
#include "runtime/unwind/unwind.h"

enum { MOST_UNSAMPLED_PERIODS = 6, IO_FINDINGS_TO_FORGET = 3 };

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

/* ---- The samples. ---- */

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

static bool has_faults_elsewhere(const mt_ring_sample *sample)
{
    return sample->missed > 1;
}

static void record_outside(mt_ring_reading *state, const mt_ring_sample *sample,
                           const mt_stack *stack, mt_neighbour *seen)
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

/* The rings are opened inside MPI_Init. */
static bool is_before_wall_time(uint64_t time)
{
    uint64_t start = mt_checked_get(&mt_header->start);
    return !start || time < start;
}

static void take(void *context, const mt_ring_sample *sample)
{
    mt_ring_reading *state = context;
    mt_running *running = state->running;
    mt_neighbour seen = {
        {MT_NO_FRAME, MT_DOING_MPI}, false, sample->missed > 0, mt_sample_time(state, sample)};
    uint64_t long_call_start = state->span->long_call_start;
    bool is_known = is_before_wall_time(seen.time) || mt_pauses_cover(seen.time) ||
                    mt_in_mpi_was_followed(running, seen.time) ||
                    (long_call_start && seen.time >= long_call_start);
    if (!is_known && sample->registers) {
        mt_unwind_sample(running->thread->os_id, sample->registers, sample->stack,
                         sample->stack_bytes, state->stack);
        seen.calls_system = mt_stack_calls_system(state->stack);
        double ticks = (double)state->period * (double)(1 + sample->missed) * state->span->slowdown;
        if (!mt_in_mpi_take_path(running, state->stack, seen.time, (uint64_t)ticks) &&
            !(state->stack->count && state->stack->frames[0].calls_tool))
            record_outside(state, sample, state->stack, &seen);
    }
    mt_reading faults[MT_MAX_THREAD_EVENTS];
    mt_unseen_place(state, sample->missed, &seen, faults,
                    counts_of(running, sample->steps, has_faults_elsewhere(sample), false, faults));
    running->previous = seen;
    if (seen.calls_system && seen.place.state < MT_DOING_MPI)
        running->system_caller = seen;
    state->has_samples = true;
}

void mt_running_read(mt_running *running, mt_running_span *span)
{
    static mt_stack unwound;
    mt_ring_reading state = {running,
                             span,
                             (int64_t)mt_ticks_in(running->ring->period_ns),
                             mt_now(),
                             mt_clock_node_ns(),
                             &unwound,
                             false};
    running->unsampled += span->most_running;
    mt_unseen_hear_scout(&state);
    mt_ring_drain(running->ring, take, &state);
    if (state.has_samples)
        running->unsampled =
            mt_clamp(running->unsampled, -state.period, MOST_UNSAMPLED_PERIODS * state.period);
    if (!running->ring->sees_kernel)
        mt_unseen_send_scout(&state);
}
