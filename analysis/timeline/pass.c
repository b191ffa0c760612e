#include "timeline/pass.h"

#include <stdlib.h>

#include "timeline/blame/endings.h"
#include "timeline/clocks/clocks.h"
#include "timeline/path/path.h"
#include "timeline/waits/sweep.h"

enum { BLOCK_OUTCOMES = 1 << 15 };

/* Two threads may write the halves at once, so they share no cache line. */
typedef struct {
    const mt_team *team;
    const mt_ranks *ranks;
    mt_timeline *result;
    _Alignas(128) mt_sweep sweep;
    _Alignas(128) mt_blame blame;
    mt_path path;
} pass;

static mt_status fill(void *context, mt_bytes *block)
{
    size_t count;
    MT_TRY(mt_sweep_on(&((pass *)context)->sweep, block->data, BLOCK_OUTCOMES, &count));
    block->size = count * sizeof(mt_outcome);
    return MT_OK;
}

static mt_status drain(void *context, mt_bytes block, double *share_done)
{
    pass *halves = context;
    const mt_outcome *outcomes = block.data;
    size_t count = block.size / sizeof *outcomes;
    int64_t time_ns =
        mt_job_time_ns(mt_rank_clock(halves->ranks, outcomes->rank), mt_moment_ns(outcomes->end));
    *share_done = (double)time_ns / (double)MAX(halves->result->totals.run_ns, 1);
    if (halves->result->totals.whole)
        mt_path_take(&halves->path, outcomes, count);
    return mt_blame_take(&halves->blame, outcomes, count);
}

static mt_status write_ideal_end(void *context, int64_t process, mt_bytes *bytes)
{
    const pass *halves = context;
    if (process != mt_team_filler(halves->team))
        return MT_OK;
    mt_ideal_time *end = bytes->data = calloc(1, bytes->size = sizeof *end);
    if (!end)
        return mt_fail_memory();
    *end = mt_sweep_ideal_end(&halves->sweep);
    return MT_OK;
}

/* No network would have shortened the time in which the whole job stood still. */
static mt_status read_ideal_end(void *context, int64_t process, mt_bytes bytes)
{
    const pass *halves = context;
    mt_timeline_totals *totals = &halves->result->totals;
    const mt_ideal_time *end = bytes.data;
    if (process == mt_team_filler(halves->team)) {
        totals->ideal_ns = MIN(end->ns + totals->stalled_ns, totals->run_ns);
        totals->ideal_estimated = end->is_guess;
    }
    return MT_OK;
}

static mt_status open_root_half(pass *halves, mt_shuffle *spans, mt_wait_bins *bins)
{
    MT_TRY(mt_bins_open(&bins->all, &halves->result->totals));
    MT_TRY(mt_bins_open(&bins->at_finalize, &halves->result->totals));
    MT_TRY(mt_blame_open(&halves->blame, halves->ranks, spans, &bins->all));
    return mt_path_open(&halves->path, spans->tape.scratch);
}

static mt_status finish_root_half(pass *halves, mt_scanned *rows, bool has_unfinished,
                                  mt_shuffle *segments, mt_wait_bins *bins)
{
    MT_TRY(has_unfinished ? mt_blame_unfinished(&halves->blame, &rows->standings)
                          : mt_blame_finalize(&halves->blame, &bins->at_finalize));
    MT_TRY(mt_shuffle_status(&rows->spans));
    MT_TRY(mt_blame_list(&halves->blame, halves->result));
    if (!halves->result->totals.whole)
        return MT_OK;
    return mt_path_walk(&halves->path, halves->ranks, segments, halves->result);
}

static bool has_unfinished_calls(const mt_ranks *ranks)
{
    for (int32_t rank = 0; rank < ranks->count; rank++)
        if (ranks->facts[rank].unfinished.awaits_others)
            return true;
    return false;
}

static mt_status run(pass *halves, mt_scanned *rows, mt_shuffle *segments, mt_wait_bins *bins)
{
    const mt_team *team = halves->team;
    const mt_ranks *ranks = halves->ranks;
    int32_t sweeper = mt_team_filler(team);
    bool is_root = team->process == 0, has_unfinished = has_unfinished_calls(ranks);
    MT_TRY(mt_shuffle_deliver_to(&rows->dependencies, team, sweeper));
    MT_TRY(mt_shuffle_deliver_to(&rows->spans, team, 0));
    if (has_unfinished)
        MT_TRY(mt_shuffle_deliver_to(&rows->standings, team, 0));
    mt_status status = is_root ? open_root_half(halves, &rows->spans, bins) : MT_OK;
    if (status == MT_OK && team->process == sweeper)
        status = mt_sweep_open(&halves->sweep, ranks, &rows->dependencies,
                               mt_clock_slack_ns(halves->result));
    MT_TRY(mt_team_agree(team, status));
    MT_TRY(mt_team_relay(team, "following the waits", BLOCK_OUTCOMES * sizeof(mt_outcome), fill,
                         drain, halves));
    if (halves->result->totals.whole)
        MT_TRY(mt_team_map(team, NULL, sweeper + 1, write_ideal_end, read_ideal_end, halves));
    return mt_team_agree(
        team, is_root ? finish_root_half(halves, rows, has_unfinished, segments, bins) : MT_OK);
}

mt_status mt_follow_waits(const mt_team *team, const mt_ranks *ranks, mt_scanned *rows,
                          mt_shuffle *segments, mt_wait_bins *bins, mt_timeline *result)
{
    pass halves = {.team = team, .ranks = ranks, .result = result};
    int64_t active_ns = mt_rank_active_until_ns(ranks, mt_ranks_last_active(ranks));
    result->totals.stalled_ns = MAX(result->totals.run_ns - active_ns, 0);
    mt_status status = run(&halves, rows, segments, bins);
    mt_sweep_close(&halves.sweep);
    mt_blame_close(&halves.blame);
    mt_path_close(&halves.path);
    return status;
}
