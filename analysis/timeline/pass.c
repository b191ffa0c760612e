#include "timeline/pass.h"

#include <stdlib.h>

#include "timeline/blame/endings.h"
#include "timeline/clocks/clocks.h"
#include "timeline/path/path.h"
#include "timeline/replay/results.h"
#include "timeline/waits/sweep.h"

enum { BLOCK_OUTCOMES = 1 << 15 };

/* Two threads may write the halves at once, so they share no cache line. */
typedef struct {
    const mt_team *team;
    const mt_ranks *ranks;
    const mt_pass_rows *rows;
    mt_timeline *result;
    _Alignas(128) mt_sweep sweep;
    mt_replay replay;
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

static mt_status write_replays(void *context, int64_t process, mt_bytes *bytes)
{
    pass *halves = context;
    if (process != mt_team_filler(halves->team))
        return MT_OK;
    MT_TRY(mt_replay_write_results(&halves->replay, mt_sweep_ideal_end(&halves->sweep), bytes));
    MT_TRY(mt_shuffle_status(&halves->rows->surveyed->savings));
    return mt_shuffle_status(&halves->rows->scanned->spans);
}

static mt_status read_replays(void *context, int64_t process, mt_bytes bytes)
{
    const pass *halves = context;
    return process == mt_team_filler(halves->team)
               ? mt_replay_read_results(bytes, halves->ranks, halves->result)
               : MT_OK;
}

static mt_status open_root_half(pass *halves)
{
    mt_wait_bins *bins = halves->rows->bins;
    mt_shuffle *spans = &halves->rows->scanned->spans;
    MT_TRY(mt_bins_open(&bins->all, &halves->result->totals));
    MT_TRY(mt_bins_open(&bins->at_finalize, &halves->result->totals));
    MT_TRY(mt_blame_open(&halves->blame, halves->ranks, spans, &bins->all, halves->rows->delays));
    return mt_path_open(&halves->path, spans->tape.scratch);
}

static mt_status open_sweeping_half(pass *halves)
{
    mt_scanned *scanned = halves->rows->scanned;
    mt_surveyed *surveyed = halves->rows->surveyed;
    MT_TRY(mt_replay_open(&halves->replay, halves->ranks, &scanned->spans, &surveyed->savings,
                          &surveyed->stretches));
    return mt_sweep_open(&halves->sweep, halves->ranks, &scanned->dependencies,
                         mt_clock_slack_ns(halves->result), &halves->replay);
}

static mt_status finish_root_half(pass *halves, bool has_unfinished)
{
    const mt_pass_rows *rows = halves->rows;
    MT_TRY(has_unfinished ? mt_blame_unfinished(&halves->blame, &rows->scanned->standings)
                          : mt_blame_finalize(&halves->blame, &rows->bins->at_finalize));
    MT_TRY(mt_shuffle_status(&rows->scanned->spans));
    MT_TRY(mt_blame_list(&halves->blame, halves->result));
    if (!halves->result->totals.whole)
        return MT_OK;
    return mt_path_walk(&halves->path, halves->ranks, rows->segments, halves->result);
}

static bool has_unfinished_calls(const mt_ranks *ranks)
{
    for (int32_t rank = 0; rank < ranks->count; rank++)
        if (ranks->facts[rank].unfinished.awaits_others)
            return true;
    return false;
}

static mt_status deliver(const mt_team *team, const mt_pass_rows *rows, bool has_unfinished)
{
    int32_t sweeper = mt_team_filler(team);
    MT_TRY(mt_shuffle_deliver_to(&rows->scanned->dependencies, team, sweeper));
    MT_TRY(mt_shuffle_deliver_to(&rows->surveyed->savings, team, sweeper));
    MT_TRY(mt_shuffle_deliver_to(&rows->surveyed->stretches, team, sweeper));
    MT_TRY(mt_shuffle_deliver_to(&rows->scanned->spans, team, 0));
    if (sweeper != 0)
        MT_TRY(mt_shuffle_deliver_to(&rows->scanned->spans, team, sweeper));
    return has_unfinished ? mt_shuffle_deliver_to(&rows->scanned->standings, team, 0) : MT_OK;
}

static mt_status run(pass *halves)
{
    const mt_team *team = halves->team;
    int32_t sweeper = mt_team_filler(team);
    bool is_root = team->process == 0, has_unfinished = has_unfinished_calls(halves->ranks);
    MT_TRY(deliver(team, halves->rows, has_unfinished));
    mt_status status = is_root ? open_root_half(halves) : MT_OK;
    if (status == MT_OK && team->process == sweeper)
        status = open_sweeping_half(halves);
    MT_TRY(mt_team_agree(team, status));
    MT_TRY(mt_team_relay(team, "following the waits", BLOCK_OUTCOMES * sizeof(mt_outcome), fill,
                         drain, halves));
    MT_TRY(mt_team_agree(team, is_root ? finish_root_half(halves, has_unfinished) : MT_OK));
    return mt_team_map(team, NULL, sweeper + 1, write_replays, read_replays, halves);
}

mt_status mt_follow_waits(const mt_team *team, const mt_ranks *ranks, const mt_pass_rows *rows,
                          mt_timeline *result)
{
    pass halves = {.team = team, .ranks = ranks, .rows = rows, .result = result};
    int64_t active_ns = mt_rank_active_until_ns(ranks, mt_ranks_last_active(ranks));
    result->totals.stalled_ns = MAX(result->totals.run_ns - active_ns, 0);
    mt_status status = run(&halves);
    mt_sweep_close(&halves.sweep);
    mt_replay_close(&halves.replay);
    mt_blame_close(&halves.blame);
    mt_path_close(&halves.path);
    return status;
}
