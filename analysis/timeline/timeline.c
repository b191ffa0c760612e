/* Runs the merge's steps in order. Each has a folder, and hands rows on through shuffles.
 *
 *   scan      each rank's file is read once                                 by rank
 *   match     sends meet their receives                                     by receiver
 *   clocks    offset and drift are fitted to messages and collectives       on the root
 *   loop      the main loop is found in one rank's calls                    on that rank's process
 *   survey    samples are laid beside calls, and steps are measured         by rank
 *   waits     one-sided calls meet their targets' calls                     by target
 *   pass      in time order: waits and the replays,                         on the second process
 *             and meanwhile their blame and the critical path               on the root
 *   culprits  waits and slow steps are charged to code                      on the root
 *   shares    calls are summed into bins and the critical path's shares     by rank
 */
#include "timeline/timeline.h"

#include <stdlib.h>

#include "timeline/clocks/clocks.h"
#include "timeline/culprits/culprits.h"
#include "timeline/culprits/lone.h"
#include "timeline/loop/excess.h"
#include "timeline/loop/loop.h"
#include "timeline/loop/pace.h"
#include "timeline/match/messages.h"
#include "timeline/notes.h"
#include "timeline/pass.h"
#include "timeline/path/path.h"
#include "timeline/scan/thinning.h"
#include "timeline/waits/targets.h"

/* Many ranks' own state leaves less memory for rows. */
enum { SCRATCH_MEMORY_BYTES = 256 << 20, LEAST_SCRATCH_BYTES = 64 << 20, RANK_BYTES = 16 << 10 };

/* What one step leaves for a later one. */
typedef struct {
    mt_ranks ranks;
    mt_scratch scratch;
    mt_scanned scanned;
    mt_matched matched;
    mt_constraints constraints[MT_TEAM_MAX_THREADS];
    mt_frame_order order;
    mt_periods periods;
    mt_surveyed surveyed;
    mt_delays delays;
    mt_shuffle segments;
    mt_wait_bins wait_bins;
    mt_timeline result; /* whole only on the root */
} merge;

static void count_timelines(const mt_ranks *ranks, mt_timeline_totals *totals)
{
    *totals =
        (mt_timeline_totals){.whole = 1, .ideal_ns = -1, .stalled_ns = -1, .predicted_ns = -1};
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        totals->traced_ranks += ranks->facts[rank].has_timeline;
        totals->whole &= !ranks->facts[rank].has_gaps;
    }
}

static mt_status analyse_steps(const mt_team *team, merge *job)
{
    mt_ranks *ranks = &job->ranks;
    mt_scanned *rows = &job->scanned;
    mt_shuffle_sort(&rows->spans);
    mt_shuffle_sort(&rows->samples);
    MT_TRY(mt_team_agree(team, mt_frame_order_open(&job->order, ranks->input)));
    MT_TRY(mt_find_loop(team, ranks, &job->order, &rows->spans, &rows->samples, &job->periods,
                        &job->result.loop));
    MT_TRY(
        mt_survey_ranks(team, ranks, &rows->spans, &rows->samples, &job->periods, &job->surveyed));
    MT_TRY(mt_shuffle_deliver_to(&job->surveyed.samples, team, 0));
    return mt_team_agree(
        team, team->process == 0 ? mt_judge_pace(ranks, &job->periods, &job->result) : MT_OK);
}

static mt_status name_code(merge *job)
{
    mt_shuffle *samples = &job->surveyed.samples;
    MT_TRY(mt_list_culprits(&job->delays, &job->order, &job->result));
    MT_TRY(mt_mark_lone_culprits(&job->ranks, samples, &job->result));
    MT_TRY(mt_list_excess(&job->ranks, &job->periods, &job->order, samples, &job->result));
    return mt_shuffle_status(samples);
}

static mt_status analyse_waits(const mt_team *team, merge *job)
{
    bool is_root = team->process == 0;
    const mt_ranks *ranks = &job->ranks;
    mt_scanned *rows = &job->scanned;
    mt_timeline *result = &job->result;
    mt_bins_choose_shape(&result->totals, ranks->count);
    mt_shuffle_open(&job->segments, sizeof(mt_segment), ranks->count, &job->scratch);
    MT_TRY(mt_find_late_targets(team, ranks, mt_clock_slack_ns(result), &rows->accesses,
                                &rows->spans, &rows->dependencies));
    MT_TRY(mt_team_agree(
        team, is_root ? mt_delays_open(&job->delays, ranks, &job->periods, &job->surveyed.samples)
                      : MT_OK));
    mt_pass_rows passed = {rows, &job->surveyed, &job->segments, &job->wait_bins, &job->delays};
    MT_TRY(mt_follow_waits(team, ranks, &passed, result));
    MT_TRY(mt_team_agree(team, is_root ? name_code(job) : MT_OK));
    return mt_sum_shares(team, ranks, &rows->spans, &job->segments, &rows->gaps, &job->wait_bins,
                         result);
}

static mt_status run_steps(const mt_team *team, const mt_timeline_input *input, merge *job)
{
    bool is_root = team->process == 0;
    mt_ranks *ranks = &job->ranks;
    mt_scanned *rows = &job->scanned;
    mt_timeline *result = &job->result;
    MT_TRY(mt_ranks_open(ranks, team, input));
    job->scratch.directory = ranks->scratch_directory;
    job->scratch.spare_pages =
        (size_t)MAX(SCRATCH_MEMORY_BYTES - (int64_t)ranks->count * RANK_BYTES,
                    LEAST_SCRATCH_BYTES) /
        MT_PAGE_BYTES;
    MT_TRY(mt_scan_ranks(team, ranks, &job->scratch, rows));
    count_timelines(ranks, &result->totals);
    MT_TRY(mt_match_messages(team, ranks, &rows->sends, &rows->receives, &rows->dependencies,
                             job->constraints, &result->totals, &job->matched));
    MT_TRY(mt_align_clocks(team, ranks, &rows->intervals, job->constraints, result));
    if (ranks->wants_messages)
        MT_TRY(mt_write_messages(team, ranks, &job->matched, is_root ? input->job_file : NULL));
    if (result->totals.traced_ranks > 0) {
        MT_TRY(mt_find_kept_parts(team, ranks, &rows->gaps, &result->totals));
        MT_TRY(analyse_steps(team, job));
        MT_TRY(analyse_waits(team, job));
    }
    MT_TRY(mt_shuffle_deliver_to(&rows->notes, team, 0));
    return mt_team_agree(team, is_root ? mt_note_gaps(ranks, &rows->notes, result) : MT_OK);
}

static void free_steps(merge *job)
{
    mt_delays_close(&job->delays);
    mt_surveyed_close(&job->surveyed);
    free(job->periods.rows);
    free(job->order.places);
    mt_scanned_close(&job->scanned);
    mt_matched_close(&job->matched);
    mt_shuffle_close(&job->segments);
    mt_scratch_close(&job->scratch);
    for (size_t thread = 0; thread < MT_COUNT(job->constraints); thread++)
        mt_constraints_free(&job->constraints[thread]);
    free(job->wait_bins.all.cells_ns);
    free(job->wait_bins.at_finalize.cells_ns);
    mt_ranks_close(&job->ranks);
}

mt_status mt_timeline_merge(const mt_team *team, const mt_timeline_input *input,
                            mt_timeline *timeline)
{
    merge job = {.result.loop = MT_NO_LOOP};
    mt_scratch_open(&job.scratch, NULL, SCRATCH_MEMORY_BYTES);
    mt_status status = run_steps(team, input, &job);
    free_steps(&job);
    if (status == MT_OK && team->process == 0)
        *timeline = job.result;
    else
        mt_timeline_free(&job.result);
    return status;
}
