#include "trace/spool/stacks.h"

#include "base/bisect.h"
#include "base/rows.h"
#include "trace/spool/pending.h"

typedef struct {
    const mt_tally *first, *end;
} tally_range;

/* An amount that is handed out by weights, to the last nanosecond. */
typedef struct {
    int64_t left_ns;
    double left_weight;
} pot;

typedef struct {
    mt_spool *spool;
    MT_ARRAY(mt_tally) sorted;
    int32_t only_caller; /* or -1 */
} summing;

/* What a thread's life consists of. */
typedef struct {
    int64_t states_ns[MT_DOING_COUNT];
    pot kinds[MT_TIME_KIND_COUNT];
} life;

static int64_t take_share(pot *from, double weight)
{
    double share = weight < from->left_weight ? weight / from->left_weight : weight > 0;
    int64_t ns = MIN((int64_t)((double)from->left_ns * share), from->left_ns);
    if (share == 1)
        ns = from->left_ns;
    from->left_ns -= ns;
    from->left_weight -= weight;
    return ns;
}

static int64_t take(int64_t *left_ns, int64_t ns)
{
    ns = MAX(0, MIN(ns, *left_ns));
    *left_ns -= ns;
    return ns;
}

/* Whole numbers of a size that doubles add exactly. */
static double weight_of(const summing *state, uint64_t ticks)
{
    return (double)MIN(mt_spool_span_ns(state->spool, ticks), INT64_C(1) << 52);
}

static int by_key(const void *a, const void *b)
{
    return MT_ORDER(((const mt_tally *)a)->key, ((const mt_tally *)b)->key);
}

static const mt_tally *first_from(const summing *state, uint64_t key)
{
    size_t low = MT_BISECT(i, 0, state->sorted.count, state->sorted.rows[i].key < key);
    return state->sorted.rows + low;
}

static tally_range owned_by(const summing *state, mt_tally_kind kind, int32_t first, int32_t end)
{
    return (tally_range){first_from(state, mt_tally_key(kind, first, 0)),
                         first_from(state, mt_tally_key(kind, end, 0))};
}

static int32_t frame_of(const summing *state, const mt_tally *tally)
{
    return mt_spool_known_frame(state->spool, mt_tally_event(tally) - 1);
}

/* ---- MPI time by path. ---- */

/* What the followed calls leave goes by the samples of the others, else as the followed ones do. */
static mt_status add_paths(summing *state, int32_t site)
{
    mt_profile *profile = &state->spool->profile;
    tally_range paths = owned_by(state, MT_TALLY_PATH, site, site + 1);
    pot exact = {0}, rest = {profile->sites.rows[site].duration_ns, 0};
    for (const mt_tally *path = paths.first; path < paths.end; path++) {
        exact.left_weight += weight_of(state, path->path.exact_ticks);
        rest.left_weight += weight_of(state, path->path.sampled_ticks);
    }
    exact.left_ns = take(&rest.left_ns, (int64_t)MIN(exact.left_weight, 0x1p60));
    bool has_samples = rest.left_weight > 0;
    if (!has_samples)
        rest.left_weight = exact.left_weight;
    for (const mt_tally *path = paths.first; path < paths.end; path++) {
        double followed = weight_of(state, path->path.exact_ticks);
        int64_t exact_ns = take_share(&exact, followed);
        int64_t estimated_ns =
            take_share(&rest, has_samples ? weight_of(state, path->path.sampled_ticks) : followed);
        MT_TRY(MT_APPEND(&profile->site_paths, site, frame_of(state, path), exact_ns + estimated_ns,
                         estimated_ns));
    }
    return rest.left_ns ? MT_APPEND(&profile->site_paths, site, MT_NO_FRAME, rest.left_ns, 0)
                        : MT_OK;
}

/* ---- A thread's life. ---- */

/* Of a thread that the rank did not see end: its time in a call or pause since its last times. */
static void add_unseen_end(const mt_spool *spool, int32_t thread, uint64_t until,
                           mt_thread_times *times)
{
    uint64_t end = mt_spool_wall_end(spool);
    if (until >= end)
        return;
    if (mt_spool_ends_paused(spool)) {
        times->paused += end - until;
        return;
    }
    MT_EACH (lane, &spool->lanes)
        if (lane->thread == thread && mt_spool_is_in_call(spool, lane))
            times->mpi += end - MIN(end, MAX(until, lane->live->call_start));
}

/* Where the rank's exact figures are this thread's, they hold. */
static void take_exact_states(const summing *state, int32_t thread, const mt_thread_times *times,
                              int64_t *left_ns, int64_t *states_ns)
{
    const mt_spool *spool = state->spool;
    const mt_rank_info *info = &spool->profile.info;
    bool is_whole = *left_ns == info->end_ns - info->start_ns;
    bool is_rank = is_whole && thread == state->only_caller;
    uint64_t tool = thread || !spool->lanes.count ? times->tool : spool->lanes.rows[0].tool_ticks;
    states_ns[MT_DOING_MPI] =
        take(left_ns, is_rank ? info->mpi_ns : mt_spool_span_ns(spool, times->mpi));
    states_ns[MT_DOING_PAUSED] =
        take(left_ns, is_whole ? info->paused_ns : mt_spool_span_ns(spool, times->paused));
    states_ns[MT_DOING_TOOL] = take(left_ns, mt_spool_span_ns(spool, tool));
}

static tally_range stacks_of(const summing *state, int32_t thread)
{
    return owned_by(state, MT_TALLY_STACK, thread << MT_TALLY_STATE_BITS,
                    (thread + 1) << MT_TALLY_STATE_BITS);
}

static mt_status add_stack(summing *state, life *parts, mt_stack_row row)
{
    parts->states_ns[row.state] += row.duration_ns;
    mt_profile *profile = &state->spool->profile;
    if (!row.duration_ns || profile->threads.rows[row.thread].role == MT_THREAD_MPI)
        return MT_OK;
    mt_stack_row *last =
        profile->stacks.count ? &profile->stacks.rows[profile->stacks.count - 1] : NULL;
    if (last && last->thread == row.thread && last->frame == row.frame &&
        last->state == row.state) {
        last->duration_ns += row.duration_ns;
        return MT_OK;
    }
    return MT_APPEND(&profile->stacks, row.thread, row.frame, row.state, row.duration_ns);
}

/* A thread that was blocked when it was last seen is taken to have stayed so. */
static mt_stack_row unseen_stay(const summing *state, int32_t thread, uint64_t until,
                                int64_t *left_ns)
{
    const mt_spool *spool = state->spool;
    const mt_tally *last = mt_totals_find(&spool->totals, MT_TALLY_LAST_STACK, thread);
    uint64_t end = mt_spool_wall_end(spool), kind = last->last_stack.kind;
    bool is_of_mpi = spool->profile.threads.rows[thread].role == MT_THREAD_MPI;
    bool stays = (kind == MT_TIME_BLOCKED || kind == MT_TIME_IO) &&
                 last->last_stack.time >= until && last->last_stack.state < MT_DOING_MPI;
    if (until >= end || !(stays || is_of_mpi))
        return (mt_stack_row){.thread = thread};
    return (mt_stack_row){thread, mt_spool_known_frame(spool, (uint16_t)last->last_stack.frame - 1),
                          is_of_mpi ? MT_DOING_IDLE : (uint8_t)last->last_stack.state,
                          take(left_ns, mt_spool_span_ns(spool, end - until))};
}

static mt_status share_out(summing *state, int32_t thread, life *parts, mt_stack_row stay)
{
    static const mt_doing unsampled[MT_TIME_KIND_COUNT] = {MT_DOING_USER, MT_DOING_SLEEP,
                                                           MT_DOING_IO, MT_DOING_USER};
    tally_range stacks = stacks_of(state, thread);
    for (const mt_tally *tally = stacks.first; tally < stacks.end; tally++) {
        uint8_t doing = mt_tally_owner(tally) % (1 << MT_TALLY_STATE_BITS);
        mt_stack_row row = {thread, frame_of(state, tally), doing < MT_DOING_MPI ? doing : 0, 0};
        for (int kind = 0; kind < MT_TIME_KIND_COUNT; kind++)
            row.duration_ns +=
                take_share(&parts->kinds[kind], weight_of(state, tally->stack_ticks[kind]));
        if (row.frame == stay.frame && row.state == stay.state)
            row.duration_ns += take(&stay.duration_ns, INT64_MAX);
        MT_TRY(add_stack(state, parts, row));
    }
    bool is_of_mpi = state->spool->profile.threads.rows[thread].role == MT_THREAD_MPI;
    for (int kind = 0; kind < MT_TIME_KIND_COUNT; kind++)
        MT_TRY(add_stack(state, parts,
                         (mt_stack_row){thread, MT_NO_FRAME,
                                        is_of_mpi ? MT_DOING_IDLE : unsampled[kind],
                                        parts->kinds[kind].left_ns}));
    return add_stack(state, parts, stay);
}

static mt_status add_life(summing *state, int32_t thread, const mt_tally *tally)
{
    mt_spool *spool = state->spool;
    mt_profile *profile = &spool->profile;
    mt_thread_times times = tally->times.ticks;
    uint64_t until = tally->times.until >> 1;
    bool has_ended = tally->times.until & 1;
    if (!has_ended)
        add_unseen_end(spool, thread, until, &times);
    int64_t start_ns = MAX(mt_spool_time_ns(spool, times.born), profile->info.start_ns);
    int64_t end_ns =
        MIN(has_ended ? mt_spool_time_ns(spool, until) : INT64_MAX, profile->info.end_ns);
    int64_t left_ns = MAX(end_ns - start_ns, 0);

    life parts = {0};
    take_exact_states(state, thread, &times, &left_ns, parts.states_ns);
    tally_range stacks = stacks_of(state, thread);
    for (const mt_tally *stack = stacks.first; stack < stacks.end; stack++)
        for (int kind = 0; kind < MT_TIME_KIND_COUNT; kind++)
            parts.kinds[kind].left_weight += weight_of(state, stack->stack_ticks[kind]);
    pot *kinds = parts.kinds;
    kinds[MT_TIME_IO].left_ns = take(&left_ns, mt_spool_span_ns(spool, times.io));
    kinds[MT_TIME_BLOCKED].left_ns = take(&left_ns, mt_spool_span_ns(spool, times.blocked));
    kinds[MT_TIME_MEASURED].left_ns =
        take(&left_ns, (int64_t)MIN(kinds[MT_TIME_MEASURED].left_weight, 0x1p60));
    mt_stack_row stay = unseen_stay(state, thread, has_ended ? UINT64_MAX : until, &left_ns);
    kinds[MT_TIME_RUNNING].left_ns = left_ns;
    MT_TRY(share_out(state, thread, &parts, stay));

    mt_thread_row *row = &profile->threads.rows[thread];
    row->start_ns = start_ns > profile->info.start_ns ? start_ns : 0;
    row->mpi_preempted_ns =
        MIN(mt_spool_span_ns(spool, times.mpi_preempted), parts.states_ns[MT_DOING_MPI]);
    for (int doing = 0; doing < MT_DOING_COUNT; doing++)
        if (parts.states_ns[doing])
            MT_TRY(MT_APPEND(&profile->times, thread, (uint8_t)doing, parts.states_ns[doing]));
    return MT_OK;
}

static mt_status add_thread(summing *state, int32_t thread)
{
    mt_spool *spool = state->spool;
    const mt_tally *times = mt_totals_find(&spool->totals, MT_TALLY_TIMES, thread);
    const mt_tally *last = mt_totals_find(&spool->totals, MT_TALLY_LAST_STACK, thread);
    if (last->key && last->last_stack.state < MT_DOING_MPI)
        MT_TRY(MT_APPEND(&spool->profile.last_stacks, thread,
                         mt_spool_known_frame(spool, (uint16_t)last->last_stack.frame - 1),
                         (uint8_t)last->last_stack.state,
                         mt_spool_time_ns(spool, last->last_stack.time)));
    return times->key ? add_life(state, thread, times) : MT_OK;
}

static mt_status add_frame_counts(summing *state)
{
    mt_profile *profile = &state->spool->profile;
    tally_range all = owned_by(state, MT_TALLY_FRAME_COUNTS, 0, (int32_t)profile->frames.count);
    for (const mt_tally *tally = all.first; tally < all.end; tally++)
        for (int32_t i = 0; i < MT_COUNTS_PER_TALLY; i++) {
            int32_t event = mt_tally_event(tally) * MT_COUNTS_PER_TALLY + i;
            if ((int64_t)tally->counts[i] > 0 && (size_t)event < profile->events.count)
                MT_TRY(MT_APPEND(&profile->frame_counters, mt_tally_owner(tally), event,
                                 (int64_t)tally->counts[i]));
        }
    return MT_OK;
}

static mt_status add_all(summing *state)
{
    mt_profile *profile = &state->spool->profile;
    if (!mt_array_reserve(&state->sorted, state->spool->totals.tallies.count) ||
        !mt_array_reserve(&profile->stacks, 0) || !mt_array_reserve(&profile->times, 0) ||
        !mt_array_reserve(&profile->modules, 0))
        return mt_fail_memory();
    MT_HASH_EACH (tally, &state->spool->totals.tallies)
        if (mt_tally_kind_of(tally) >= MT_TALLY_STACK)
            state->sorted.rows[state->sorted.count++] = *tally;
    MT_SORT(&state->sorted, by_key);
    for (size_t i = 1; i < profile->threads.count; i++)
        if (profile->threads.rows[i].role == MT_THREAD_CALLER)
            state->only_caller = -1;
    for (size_t i = 0; i < profile->threads.count; i++)
        MT_TRY(add_thread(state, (int32_t)i));
    for (size_t i = 0; i < profile->sites.count; i++)
        MT_TRY(add_paths(state, (int32_t)i));
    return add_frame_counts(state);
}

mt_status mt_spool_sum_stacks(mt_spool *spool)
{
    summing state = {.spool = spool};
    mt_status status = mt_spool_has_stacks(spool) ? add_all(&state) : MT_OK;
    free(state.sorted.rows);
    return status;
}
