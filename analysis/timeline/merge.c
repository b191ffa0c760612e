#include "timeline/merge.h"

#include <string.h>

enum { MOST_RANK_NOTES = 8, SCRATCH_MEMORY_BYTES = 256 << 20 };

typedef mt_status step_task(mt_merge *merge, mt_desk *desk, int32_t index);

typedef struct {
    mt_merge *merge;
    step_task *task;
    int32_t first_sender; /* links are sent by two steps, which must not share senders' numbers */
    unsigned sends;       /* a bit for each kind of mail */
} step;

static mt_status run_task(void *context, int64_t index, int32_t thread)
{
    const step *running = context;
    mt_desk *desk = &running->merge->desks[thread];
    for (unsigned kinds = running->sends; kinds; kinds &= kinds - 1) {
        int kind = __builtin_ctz(kinds);
        if (!desk->out[kind].mail)
            MT_TRY(mt_outbox_open(&desk->out[kind], &running->merge->mail[kind]));
        mt_outbox_begin(&desk->out[kind], running->first_sender + (int32_t)index);
    }
    MT_TRY(running->task(running->merge, desk, (int32_t)index));
    for (unsigned kinds = running->sends; kinds; kinds &= kinds - 1) {
        mt_outbox_flush(&desk->out[__builtin_ctz(kinds)]);
        MT_TRY(mt_mail_status(&running->merge->mail[__builtin_ctz(kinds)]));
    }
    return MT_OK;
}

static mt_status run_step(step running, const char *activity, int32_t first, int32_t end)
{
    mt_merge *merge = running.merge;
    mt_status status = mt_team_run(merge->team, activity, first, end, run_task, &running);
    for (int32_t thread = 0; thread < merge->team->threads; thread++)
        for (size_t kind = 0; kind < MT_COUNT(merge->desks->out); kind++)
            mt_outbox_close(&merge->desks[thread].out[kind]);
    for (int kind = 0; status == MT_OK && kind < MT_MAIL_COUNT; kind++)
        if (merge->mail[kind].words)
            status = mt_mail_status(&merge->mail[kind]);
    return mt_team_agree(merge->team, status);
}

static mt_status run_by_rank(step running, const char *activity)
{
    const int32_t *first_rank = &running.merge->first_ranks[running.merge->team->process];
    return run_step(running, activity, first_rank[0], first_rank[1]);
}

static void open_mail(mt_merge *merge)
{
    static const size_t row_sizes[MT_MAIL_COUNT] = {
        [MT_MAIL_SPANS] = sizeof(mt_span),           [MT_MAIL_SENDS] = sizeof(mt_message_end),
        [MT_MAIL_RECEIVES] = sizeof(mt_message_end), [MT_MAIL_LINKS] = sizeof(mt_link),
        [MT_MAIL_STAYS] = sizeof(mt_stay),           [MT_MAIL_PAIRS] = sizeof(mt_message_pair),
        [MT_MAIL_SEGMENTS] = sizeof(mt_segment),     [MT_MAIL_CHUNKS] = sizeof(int64_t),
        [MT_MAIL_NOTES] = sizeof(int64_t),
    };
    for (int kind = 0; kind < MT_MAIL_COUNT; kind++)
        mt_mail_open(&merge->mail[kind], row_sizes[kind],
                     kind == MT_MAIL_STAYS ? MT_STAY_BUCKETS : merge->rank_count, &merge->scratch);
    merge->mail[MT_MAIL_SENDS].by_sender = true;
    merge->mail[MT_MAIL_SPANS].is_reread = true;
}

static mt_status scan(mt_merge *merge)
{
    unsigned sends = 1 << MT_MAIL_SPANS | 1 << MT_MAIL_SENDS | 1 << MT_MAIL_RECEIVES |
                     1 << MT_MAIL_LINKS | 1 << MT_MAIL_STAYS;
    MT_TRY(run_by_rank((step){merge, mt_merge_scan, 0, sends}, "reading the timelines"));
    MT_TRY(mt_merge_share_facts(merge));
    mt_timeline_totals *totals = &merge->result->totals;
    *totals = (mt_timeline_totals){.whole = 1, .ideal_ns = -1};
    for (int32_t rank = 0; rank < merge->rank_count; rank++) {
        totals->traced_ranks += merge->ranks[rank].has_timeline;
        totals->whole &= !merge->ranks[rank].has_gaps;
    }
    return MT_OK;
}

static mt_status match(mt_merge *merge)
{
    MT_TRY(mt_merge_deliver(merge, MT_MAIL_SENDS, merge->first_ranks));
    mt_mail_sort(&merge->mail[MT_MAIL_RECEIVES]);
    unsigned sends = 1 << MT_MAIL_LINKS | 1 << MT_MAIL_PAIRS;
    MT_TRY(
        run_by_rank((step){merge, mt_merge_match, merge->rank_count, sends}, "matching messages"));
    mt_mail_close(&merge->mail[MT_MAIL_SENDS]);
    mt_mail_close(&merge->mail[MT_MAIL_RECEIVES]);
    MT_TRY(mt_merge_share_facts(merge));
    mt_timeline_totals *totals = &merge->result->totals;
    for (int32_t rank = 0; rank < merge->rank_count; rank++) {
        const mt_message_counts *counts = &merge->ranks[rank].counts;
        totals->matched += counts->matched;
        totals->ambiguous += counts->ambiguous;
        totals->unmatched_sends += counts->unmatched_sends;
        totals->unmatched_receives += counts->unmatched_receives;
        totals->unseen_sends += counts->unseen_sends;
        totals->unseen_receives += counts->unseen_receives;
    }
    return MT_OK;
}

static mt_status align_clocks(mt_merge *merge, int32_t *first_buckets)
{
    const mt_team *team = merge->team;
    mt_bounds *bounds = &merge->desks[0].bounds;
    for (int64_t p = 0; p <= team->processes; p++)
        first_buckets[p] = (int32_t)(p * MT_STAY_BUCKETS / team->processes);
    if (merge->node_count > 1) {
        MT_TRY(mt_merge_deliver(merge, MT_MAIL_STAYS, first_buckets));
        MT_TRY(run_step((step){merge, mt_merge_bound_by_stays, 0, 0}, "aligning the clocks",
                        first_buckets[team->process], first_buckets[team->process + 1]));
    }
    mt_mail_close(&merge->mail[MT_MAIL_STAYS]);
    mt_status status = MT_OK;
    for (int32_t thread = 1; status == MT_OK && thread < team->threads; thread++)
        status = mt_bounds_absorb(bounds, &merge->desks[thread].bounds);
    MT_TRY(mt_team_agree(team, status));
    MT_TRY(mt_bounds_gather(bounds, team));
    status = team->process == 0 ? mt_merge_fit_clocks(merge, bounds) : MT_OK;
    mt_bounds_free(bounds);
    MT_TRY(mt_team_agree(team, status));
    MT_TRY(mt_merge_copy_from_root(merge, &merge->result->totals, sizeof merge->result->totals));
    return mt_merge_copy_from_root(merge, merge->result->clocks.rows,
                                   (size_t)merge->node_count * sizeof(mt_node_clock));
}

static mt_status shape_bins(mt_merge *merge)
{
    mt_timeline_totals *totals = &merge->result->totals;
    for (int32_t rank = 0; rank < merge->rank_count; rank++)
        if (merge->ranks[rank].has_clock)
            totals->run_ns = MAX(totals->run_ns, mt_merge_end_ns(merge, rank));
    if (totals->traced_ranks == 0)
        return MT_OK;
    totals->ranks_per_lane = (merge->rank_count - 1) / MT_MAX_LANES + 1;
    totals->lanes = (merge->rank_count - 1) / totals->ranks_per_lane + 1;
    totals->bin_ns = MAX(totals->run_ns - 1, 0) / MT_MAX_BINS + 1;
    totals->bins = (int32_t)(MAX(totals->run_ns - 1, 0) / totals->bin_ns + 1);
    size_t cells = (size_t)totals->lanes * (size_t)totals->bins;
    merge->wait_bins_ns = calloc(cells, sizeof(int64_t));
    merge->idle_bins_ns = calloc(cells, sizeof(int64_t));
    return merge->wait_bins_ns && merge->idle_bins_ns ? MT_OK : mt_fail_memory();
}

static mt_status pack_some(mt_merge *merge, mt_desk *desk, int32_t task)
{
    (void)desk;
    return mt_merge_pack_messages(merge, merge->first_packed[task], merge->first_packed[task + 1]);
}

static mt_status pack_messages(mt_merge *merge)
{
    const int32_t *first_rank = &merge->first_ranks[merge->team->process];
    int32_t tasks = MT_MESSAGE_TASKS_PER_THREAD * merge->team->threads;
    for (int32_t rank = 0; rank < merge->rank_count; rank++)
        merge->weights[rank] = merge->ranks[rank].counts.pairs;
    mt_merge_divide(first_rank[0], first_rank[1], merge->weights, tasks, merge->first_packed);
    mt_mail_sort(&merge->mail[MT_MAIL_PAIRS]);
    return run_step((step){merge, pack_some, 0, 0}, "listing the messages", 0, tasks);
}

static mt_status add_note(mt_timeline *result, const char *text)
{
    mt_note_row *note = text ? mt_array_push(&result->notes) : NULL;
    if (!note)
        return mt_fail_memory();
    note->text = text;
    return MT_OK;
}

static mt_status write_notes(mt_merge *merge)
{
    mt_timeline *result = merge->result;
    mt_mail *notes = &merge->mail[MT_MAIL_NOTES];
    for (size_t i = 0; i < MIN(notes->packets.count, MOST_RANK_NOTES); i++) {
        char text[MT_NOTE_SIZE];
        if (!mt_mail_read(notes, &notes->packets.rows[i], 0, text, notes->packets.rows[i].size))
            return mt_mail_status(notes);
        MT_TRY(add_note(result, mt_pool_copy(&result->texts, text, sizeof text)));
    }
    if (notes->packets.count > MOST_RANK_NOTES)
        MT_TRY(add_note(result,
                        mt_pool_print(&result->texts, "The timelines of %zu more ranks are damaged",
                                      notes->packets.count - MOST_RANK_NOTES)));
    for (int32_t rank = 0; rank < merge->rank_count; rank++)
        if (merge->ranks[rank].has_neighbor_collectives)
            return add_note(result, "Waits in neighbourhood collectives are not analysed: their "
                                    "time counts as transfer");
    return MT_OK;
}

/* `firsts` has room for a division among the processes. */
static mt_status run_steps(mt_merge *merge, int32_t *firsts)
{
    const mt_team *team = merge->team;
    open_mail(merge);
    MT_TRY(scan(merge));
    MT_TRY(match(merge));
    MT_TRY(align_clocks(merge, firsts));
    MT_TRY(mt_team_agree(team, shape_bins(merge)));
    if (merge->wants_messages)
        MT_TRY(pack_messages(merge));
    mt_mail_close(&merge->mail[MT_MAIL_PAIRS]);
    if (merge->result->totals.traced_ranks > 0) {
        MT_TRY(mt_merge_follow_waits(merge));
        MT_TRY(mt_merge_deliver(merge, MT_MAIL_SEGMENTS, merge->first_ranks));
        MT_TRY(run_by_rank((step){merge, mt_merge_share, 0, 0}, "summing the timelines"));
        MT_TRY(mt_merge_finish_shares(merge));
    }
    MT_TRY(mt_merge_deliver_to(merge, MT_MAIL_CHUNKS, 0));
    MT_TRY(mt_merge_deliver_to(merge, MT_MAIL_NOTES, 0));
    mt_status status = team->process == 0 ? write_notes(merge) : MT_OK;
    if (status == MT_OK && team->process == 0 && merge->wants_messages)
        status = mt_merge_write_messages(merge);
    return mt_team_agree(team, status);
}

static void free_merge(mt_merge *merge)
{
    for (int kind = 0; kind < MT_MAIL_COUNT; kind++)
        mt_mail_close(&merge->mail[kind]);
    mt_scratch_close(&merge->scratch);
    for (mt_desk *desk = merge->desks; desk < merge->desks + MT_MAX_THREADS; desk++) {
        mt_bounds_free(&desk->bounds);
        free(desk->mpi_bins_ns);
        free(desk->path_shares.rows);
    }
    free(merge->plan.data);
    free(merge->ranks);
    free(merge->paths);
    free(merge->weights);
    free(merge->owners);
    free(merge->first_ranks);
    free(merge->wait_bins_ns);
    free(merge->idle_bins_ns);
}

mt_status mt_timeline_merge(const mt_team *team, const mt_timeline_input *input,
                            mt_timeline *timeline)
{
    mt_timeline result = {0};
    mt_merge merge = {.team = team, .input = input, .result = &result};
    mt_scratch_open(&merge.scratch, NULL, SCRATCH_MEMORY_BYTES);
    int32_t *firsts = calloc((size_t)team->processes + 1, sizeof *firsts);
    mt_status status = mt_team_agree(team, firsts ? MT_OK : mt_fail_memory());
    if (status == MT_OK)
        status = mt_merge_plan(&merge);
    if (status == MT_OK && firsts)
        status = run_steps(&merge, firsts);
    free(firsts);
    free_merge(&merge);
    if (status == MT_OK && team->process == 0)
        *timeline = result;
    else
        mt_timeline_free(&result);
    return status;
}
