#include <string.h>

#include "timeline/scan.h"

enum {
    SPIN_GAP_NS = 1000,         /* a loop with no more than this between polls does nothing else */
    MOST_DISORDER_NS = 1000000, /* from tying the cycle counter to the clock */
};

static int64_t next_moment(mt_scan *scan, int64_t ns)
{
    const int64_t last_tie = (1 << MT_MOMENT_BITS) - 1;
    if (ns != mt_moment_ns(scan->last_moment))
        scan->last_moment = ns << MT_MOMENT_BITS;
    else if ((scan->last_moment & last_tie) != last_tie)
        scan->last_moment++;
    return scan->last_moment;
}

static void post_span(mt_scan *scan, mt_timed_call *call, int64_t start_ns, int64_t end_ns,
                      int64_t gap_ns, bool follows_spin)
{
    int64_t stretch_ns = follows_spin ? 0 : MAX(start_ns - scan->busy_until_ns, 0);
    int32_t region = -1;
    if (scan->regions && gap_ns > stretch_ns)
        region = mt_region_finder_find(scan->regions, call->thread, start_ns, end_ns);
    else if (scan->regions && stretch_ns > 0)
        region = mt_region_finder_find(scan->regions, call->thread, scan->busy_until_ns, start_ns);
    call->compute_ns = scan->facts->compute_ns + stretch_ns;
    call->start = next_moment(scan, start_ns);
    call->end = next_moment(scan, end_ns);
    call->blocked_ns = end_ns - start_ns;
    call->has_span = true;
    scan->facts->compute_ns = call->compute_ns + gap_ns;
    scan->busy_until_ns = MAX(scan->busy_until_ns, end_ns);
    *(mt_span *)mt_outbox_add(&scan->desk->out[MT_MAIL_SPANS], scan->rank) =
        (mt_span){call->end, end_ns - start_ns, call->compute_ns, gap_ns, call->site, region};
}

static void take_polls(mt_scan *scan, const mt_call_row *row, mt_timed_call *call, int64_t start_ns,
                       int64_t end_ns, bool follows_spin)
{
    mt_scan_thread *thread = &scan->threads[row->thread];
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
    if (scan->is_threaded)
        end_ns = start_ns + busy_ns;
    post_span(scan, call, start_ns, end_ns, end_ns - start_ns - busy_ns, follows_spin);
}

static void take_call(mt_scan *scan, const mt_call_row *row, mt_timed_call *call)
{
    mt_scan_thread *thread = &scan->threads[row->thread];
    int64_t last_ns = scan->facts->end_ns;
    int64_t start_ns = MIN(MAX(scan->last_start_ns, thread->end_ns), last_ns);
    start_ns = MAX(start_ns, scan->facts->start_ns);
    int64_t end_ns = MIN(row->start_ns + row->duration_ns + row->gap_ns, last_ns);
    thread->end_ns = end_ns = MAX(end_ns, start_ns);
    call->site = row->site;
    call->thread = row->thread;
    /* MPI_Finalize and what follows it have no span either. */
    if (row->start_ns >= last_ns || scan->site_traits[row->site] & MT_SITE_ASKS) {
        call->start = call->end = start_ns << MT_MOMENT_BITS;
        call->compute_ns = scan->facts->compute_ns + MAX(start_ns - scan->busy_until_ns, 0);
        call->blocked_ns = 0;
        call->has_span = false;
        return;
    }
    bool awaits = thread->polled && (row->polls || scan->site_traits[row->site] & MT_SITE_AWAITS);
    bool follows_spin = awaits && start_ns - thread->polls_end_ns <= SPIN_GAP_NS;
    if (follows_spin) {
        thread->polls_busy_ns += start_ns - thread->polls_end_ns;
        thread->polls_end_ns = start_ns;
        follows_spin = start_ns - scan->busy_until_ns <= SPIN_GAP_NS;
    }
    if (row->polls) {
        take_polls(scan, row, call, start_ns, end_ns, follows_spin);
        return;
    }
    post_span(scan, call, start_ns, end_ns, 0, follows_spin);
    thread->polled = false;
    if (!awaits)
        return;
    call->blocked_ns = end_ns - thread->polls_start_ns;
    *(mt_link *)mt_outbox_add(&scan->desk->out[MT_MAIL_LINKS], scan->rank) =
        (mt_link){.moment = call->end,
                  .type = MT_LINK_POLLS,
                  .compute_ns = call->compute_ns,
                  .length_ns = end_ns - start_ns,
                  .polls = {thread->polls_start_ns, thread->polls_end_ns, thread->polls_busy_ns}};
}

mt_status mt_scan_calls(mt_scan *scan)
{
    mt_call_row rows[MT_SCAN_BATCH_ROWS];
    size_t count;
    MT_TRY(mt_reader_read(scan->calls, rows, MT_SCAN_BATCH_ROWS, &count));
    for (const mt_call_row *row = rows; row < rows + count; row++) {
        if (!mt_is_node_time(row->start_ns | row->duration_ns | row->gap_ns) || row->polls < 0 ||
            row->start_ns < scan->last_start_ns - MOST_DISORDER_NS)
            return mt_fail(MT_ERR_CORRUPT, "%s is damaged: call %lld has an impossible time",
                           mt_file_path(scan->file), (long long)scan->call_count);
        scan->last_start_ns = MAX(scan->last_start_ns, row->start_ns);
        take_call(scan, row, &scan->window[scan->call_count++ & (MT_SCAN_WINDOW_ROWS - 1)]);
    }
    if (scan->call_count % MT_TICK_ROWS == 0 && count)
        mt_team_tick((double)scan->call_count / (double)mt_reader_rows(scan->calls));
    scan->calls_ended = count < MT_SCAN_BATCH_ROWS;
    return MT_OK;
}

/* The closing span is the call that never returned, if there is one. */
void mt_scan_close_calls(mt_scan *scan)
{
    const mt_profile *profile = &scan->profile;
    mt_rank_facts *facts = scan->facts;
    mt_timed_call closing = {.site = -1};
    bool stops = !scan->calls_ended || profile->info.timeline_end_ns >= 0;
    if (stops) {
        int64_t stop_ns = scan->calls_ended ? profile->info.timeline_end_ns : 0;
        facts->end_ns = MAX(MIN(stop_ns, facts->end_ns), scan->busy_until_ns);
        facts->finalized = false;
    }
    int64_t start_ns = facts->end_ns;
    for (size_t i = 0; facts->finalized && i < profile->sites.count; i++)
        if (strcmp(profile->sites.rows[i].function, "MPI_Finalize") == 0)
            closing.site = (int32_t)i;
    for (size_t i = 0; !stops && !facts->finalized && i < profile->pending.count; i++) {
        const mt_pending_row *pending = &profile->pending.rows[i];
        if (pending->polls == 0 && pending->start_ns <= start_ns) {
            start_ns = MAX(pending->start_ns, scan->busy_until_ns);
            closing.site = pending->site;
        }
    }
    post_span(scan, &closing, start_ns, facts->end_ns, 0, false);
    facts->last_site = closing.site;
}
