#include "timeline/scan/calls.h"

#include <stdlib.h>
#include <sys/param.h>

#include "timeline/scan/sites.h"
#include "timeline/waits/dependency.h"

enum {
    SPIN_GAP_NS = 1000,         /* a loop with no more than this between polls does nothing else */
    MOST_DISORDER_NS = 1000000, /* from tying the cycle counter to the clock */
    TICK_ROWS = 1 << 18,
};

static int64_t next_moment(mt_calls *calls, int64_t ns)
{
    const int64_t last_tie = (1 << MT_MOMENT_BITS) - 1;
    if (ns != mt_moment_ns(calls->last_moment))
        calls->last_moment = mt_moment_at(ns);
    else if ((calls->last_moment & last_tie) != last_tie)
        calls->last_moment++;
    return calls->last_moment;
}

__attribute__((noinline)) static mt_numbered_stretch look_up_stretch(mt_calls *calls, int32_t site)
{
    mt_numbered_stretch *stretch = mt_hash_at(&calls->stretches, {calls->last_site, site});
    if (!stretch) {
        mt_shuffle_fail(calls->spans->shuffle, mt_fail_memory());
        return (mt_numbered_stretch){0};
    }
    if (!stretch->number)
        stretch->number = (int32_t)calls->stretches.count;
    return *stretch;
}

/* Most calls follow the same site as they did last time. */
static inline int32_t number_stretch(mt_calls *calls, int32_t site)
{
    mt_numbered_stretch *latest = &calls->latest_stretches[site + 1];
    if (!latest->number || latest->key.site_before != calls->last_site)
        *latest = look_up_stretch(calls, site);
    calls->last_site = site;
    return latest->number;
}

__attribute__((always_inline)) static inline void add_span(mt_calls *calls, mt_timed_call *call,
                                                           int64_t start_ns, int64_t end_ns,
                                                           int64_t gap_ns, int64_t polls,
                                                           bool follows_spin)
{
    int64_t stretch_ns = follows_spin ? 0 : MAX(start_ns - calls->busy_until_ns, 0);
    int32_t region = -1;
    if (calls->regions && gap_ns > stretch_ns)
        region = mt_region_finder_find(calls->regions, call->thread, start_ns, end_ns);
    else if (calls->regions && stretch_ns > 0)
        region =
            mt_region_finder_find(calls->regions, call->thread, calls->busy_until_ns, start_ns);
    call->compute_ns = calls->facts->compute_ns + stretch_ns;
    call->start = next_moment(calls, start_ns);
    call->end = next_moment(calls, end_ns);
    call->blocked_ns = end_ns - start_ns;
    call->has_span = true;
    calls->facts->compute_ns = call->compute_ns + gap_ns;
    calls->busy_until_ns = MAX(calls->busy_until_ns, end_ns);
    call->span = mt_shuffle_add(calls->spans, calls->rank, mt_span);
    *call->span = (mt_span){call->end,
                            end_ns - start_ns,
                            call->compute_ns,
                            gap_ns,
                            call->site,
                            region,
                            number_stretch(calls, call->site),
                            MT_NO_FRAME,
                            .polls = (int32_t)MIN(polls, INT32_MAX)};
}

static void find_next_gap(mt_calls *calls)
{
    const mt_profile *profile = calls->profile;
    calls->next_gap_ns = calls->next_gap < profile->gaps.count
                             ? profile->gaps.rows[calls->next_gap].start_ns
                             : INT64_MAX;
}

/* What the timeline leaves out before that time becomes one span, so that it is not compute. */
__attribute__((noinline)) static void pass_gaps(mt_calls *calls, int64_t time_ns)
{
    int64_t start_ns = MAX(calls->next_gap_ns, calls->busy_until_ns), end_ns = start_ns;
    for (; calls->next_gap_ns < time_ns; calls->next_gap++, find_next_gap(calls))
        end_ns = MAX(end_ns, MIN(calls->profile->gaps.rows[calls->next_gap].end_ns, time_ns));
    if (end_ns <= start_ns)
        return;
    mt_timed_call gap = {.site = -1};
    add_span(calls, &gap, start_ns, end_ns, 0, 0, false);
    gap.span->flags = MT_SPAN_LEFT_OUT;
    for (size_t i = 0; i < calls->profile->threads.count; i++)
        calls->threads[i].polled = false;
    calls->facts->left_out_ns += end_ns - start_ns;
    *mt_shuffle_add(calls->gaps, calls->rank, mt_time_range) = (mt_time_range){start_ns, end_ns};
}

static inline void describe_span(mt_calls *calls, const mt_call_row *row, mt_span *span)
{
    span->flags = (row->polls ? MT_SPAN_POLLS : 0) |
                  (calls->site_traits[row->site] & MT_SITE_FILE ? MT_SPAN_FILE : 0);
    if (row->start_ns >= calls->paths.next_ns)
        span->frame = mt_call_paths_find(&calls->paths, row->start_ns, row->thread);
}

static void take_polls(mt_calls *calls, const mt_call_row *row, mt_timed_call *call,
                       int64_t start_ns, int64_t end_ns, bool follows_spin)
{
    mt_calling_thread *thread = &calls->threads[row->thread];
    bool spins = row->gap_ns / row->polls <= SPIN_GAP_NS;
    int64_t busy_ns = spins ? end_ns - start_ns : MIN(row->duration_ns, end_ns - start_ns);
    if (!thread->polled) {
        thread->polls_start_ns = start_ns;
        thread->polls_busy_ns = 0;
    }
    thread->polled = true;
    thread->polls_end_ns = end_ns;
    thread->polls_busy_ns += busy_ns;
    /* Other threads' calls may lie in the gaps, so there the polls count as one lump. */
    if (calls->is_threaded)
        end_ns = start_ns + busy_ns;
    int64_t gap_ns = end_ns - start_ns - busy_ns;
    add_span(calls, call, start_ns, end_ns, gap_ns, gap_ns ? row->polls : 0, follows_spin);
}

static void add_polls(const mt_calls *calls, const mt_timed_call *call, int64_t start_ns,
                      int64_t end_ns, int64_t busy_ns)
{
    *mt_shuffle_add(calls->dependencies, calls->rank, mt_dependency) =
        (mt_dependency){.moment = call->end,
                        .type = MT_DEPENDENCY_POLLS,
                        .compute_ns = call->compute_ns,
                        .length_ns = mt_moment_ns(call->end) - mt_moment_ns(call->start),
                        .polls = {start_ns, end_ns, busy_ns}};
}

/* Their time in MPI is taken to come first: a reduction waits before it calls its operator. */
const mt_timed_call *mt_calls_join(const mt_calls *calls, int64_t start, int64_t compute_ns,
                                   const mt_timed_call *last, mt_timed_call *joined)
{
    int64_t start_ns = mt_moment_ns(start);
    int64_t busy_ns = mt_moment_ns(last->start) - start_ns - (last->compute_ns - compute_ns);
    *joined = *last;
    if (busy_ns > 0 && last->has_span && last->compute_ns >= compute_ns) {
        add_polls(calls, last, start_ns, start_ns + busy_ns, busy_ns);
        joined->blocked_ns = mt_moment_ns(last->end) - start_ns;
    }
    return joined;
}

static void take_call(mt_calls *calls, const mt_call_row *row, mt_timed_call *call)
{
    mt_calling_thread *thread = &calls->threads[row->thread];
    int64_t last_ns = calls->facts->end_ns;
    int64_t start_ns = MIN(MAX(calls->last_start_ns, thread->end_ns), last_ns);
    start_ns = MAX(start_ns, calls->facts->start_ns);
    int64_t end_ns = MIN(row->start_ns + row->duration_ns + row->gap_ns, last_ns);
    thread->end_ns = end_ns = MAX(end_ns, start_ns);
    call->site = row->site;
    call->thread = row->thread;
    /* MPI_Finalize and what follows it have no span either. */
    if (row->start_ns >= last_ns || calls->site_traits[row->site] & MT_SITE_ASKS) {
        call->start = call->end = mt_moment_at(start_ns);
        call->compute_ns = calls->facts->compute_ns + MAX(start_ns - calls->busy_until_ns, 0);
        call->blocked_ns = 0;
        call->has_span = false;
        call->span = NULL;
        return;
    }
    thread->calls++;
    if (start_ns > calls->next_gap_ns)
        pass_gaps(calls, start_ns);
    bool awaits = thread->polled && (row->polls || calls->site_traits[row->site] & MT_SITE_AWAITS);
    bool follows_spin = awaits && start_ns - thread->polls_end_ns <= SPIN_GAP_NS;
    if (follows_spin) {
        thread->polls_busy_ns += start_ns - thread->polls_end_ns;
        thread->polls_end_ns = start_ns;
        follows_spin = start_ns - calls->busy_until_ns <= SPIN_GAP_NS;
    }
    if (row->polls) {
        take_polls(calls, row, call, start_ns, end_ns, follows_spin);
        describe_span(calls, row, call->span);
        return;
    }
    add_span(calls, call, start_ns, end_ns, 0, 0, follows_spin);
    describe_span(calls, row, call->span);
    thread->polled = false;
    if (!awaits)
        return;
    call->blocked_ns = end_ns - thread->polls_start_ns;
    add_polls(calls, call, thread->polls_start_ns, thread->polls_end_ns, thread->polls_busy_ns);
}

/* Operations come in the order of their calls, so by now those of the last batch are known. */
static void seal_spans(mt_calls *calls)
{
    for (int64_t row = MAX(calls->count - MT_SCAN_BATCH_ROWS, 0); row < calls->count; row++)
        calls->window[row & (MT_CALL_WINDOW_ROWS - 1)].span = NULL;
    mt_shuffle_writer_reserve(calls->spans, 2 * (size_t)MT_SCAN_BATCH_ROWS);
}

static mt_status read_batch(mt_calls *calls)
{
    mt_call_row rows[MT_SCAN_BATCH_ROWS];
    size_t count;
    seal_spans(calls);
    MT_TRY(mt_reader_read(calls->reader, rows, MT_SCAN_BATCH_ROWS, &count));
    for (const mt_call_row *row = rows; row < rows + count; row++) {
        if (!mt_is_node_time(row->start_ns | row->duration_ns | row->gap_ns) || row->polls < 0 ||
            row->start_ns < calls->last_start_ns - MOST_DISORDER_NS)
            return mt_fail(MT_ERR_CORRUPT, "%s is damaged: call %lld has an impossible time",
                           mt_file_path(calls->file), (long long)calls->count);
        calls->last_start_ns = MAX(calls->last_start_ns, row->start_ns);
        take_call(calls, row, &calls->window[calls->count++ & (MT_CALL_WINDOW_ROWS - 1)]);
    }
    if (calls->count % TICK_ROWS == 0 && count)
        mt_team_tick((double)calls->count / (double)mt_reader_rows(calls->reader));
    calls->ended = count < MT_SCAN_BATCH_ROWS;
    return MT_OK;
}

static void complete_first(mt_calls *calls)
{
    mt_heap_entry first = calls->open_operations.rows[0];
    mt_open_operation *operation = first.item;
    mt_heap_pop(&calls->open_operations);
    operation->complete(operation, mt_calls_find(calls, first.key));
}

mt_status mt_calls_read_through(mt_calls *calls, int64_t row)
{
    while (calls->count <= row && !calls->ended) {
        MT_TRY(read_batch(calls));
        while (calls->open_operations.count && calls->open_operations.rows[0].key < calls->count)
            complete_first(calls);
    }
    return MT_OK;
}

void mt_calls_give_up_awaiting(mt_calls *calls)
{
    while (calls->open_operations.count)
        complete_first(calls);
}

mt_status mt_calls_open(mt_calls *calls, mt_scratch *scratch)
{
    const mt_profile *profile = calls->profile;
    calls->last_moment = MT_NO_MOMENT;
    calls->last_site = -1;
    find_next_gap(calls);
    mt_call_paths_open(&calls->paths, calls->file);
    calls->busy_until_ns = calls->facts->start_ns;
    calls->site_traits = malloc(profile->sites.count + 1);
    calls->threads = calloc(profile->threads.count + 1, sizeof *calls->threads);
    calls->window = malloc(MT_CALL_WINDOW_ROWS * sizeof *calls->window);
    calls->latest_stretches = calloc(profile->sites.count + 1, sizeof *calls->latest_stretches);
    if (!calls->latest_stretches || !calls->site_traits || !calls->threads || !calls->window)
        return mt_fail_memory();
    for (size_t i = 0; i < profile->sites.count; i++)
        calls->site_traits[i] = mt_site_traits(profile->sites.rows[i].function);
    for (size_t i = 1; i < profile->threads.count; i++)
        calls->is_threaded |= profile->threads.rows[i].role == MT_THREAD_CALLER;
    MT_TRY(mt_region_finder_open(calls->file, profile->regions.count, scratch, &calls->regions));
    return mt_reader_open(calls->file, &mt_rank_streams[MT_STREAM_CALLS], NULL, &calls->reader);
}

void mt_calls_close(mt_calls *calls, int32_t site, int64_t start_ns)
{
    if (start_ns > calls->next_gap_ns)
        pass_gaps(calls, start_ns);
    add_span(calls, &(mt_timed_call){.site = site}, start_ns, calls->facts->end_ns, 0, 0, false);
    calls->facts->last_site = site;
}

int32_t mt_calls_main_thread(const mt_calls *calls)
{
    size_t most = 0;
    for (size_t i = 1; i < calls->profile->threads.count; i++)
        most = calls->threads[i].calls > calls->threads[most].calls ? i : most;
    return (int32_t)most;
}

mt_status mt_calls_free(mt_calls *calls)
{
    mt_hash_free(&calls->stretches);
    free(calls->latest_stretches);
    free(calls->site_traits);
    free(calls->threads);
    free(calls->window);
    free(calls->open_operations.rows);
    return mt_region_finder_free(calls->regions);
}
