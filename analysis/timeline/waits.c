/* Runs the two halves of the pass in time order side by side. */
#include <stdlib.h>

#include "timeline/blame.h"
#include "timeline/sweep.h"

enum { BLOCK_OUTCOMES = 1 << 15 };

/* Two threads may write the halves at once, so they share no cache line. */
typedef struct {
    mt_merge *merge;
    _Alignas(128) mt_sweep sweep;
    _Alignas(128) mt_blame blame;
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
    int64_t time_ns =
        mt_job_time_ns(mt_merge_clock(halves->merge, outcomes->rank), mt_moment_ns(outcomes->end));
    *share_done = (double)time_ns / (double)MAX(halves->merge->result->totals.run_ns, 1);
    return mt_blame_take(&halves->blame, outcomes, block.size / sizeof *outcomes);
}

static mt_status write_replay(void *context, int64_t process, mt_bytes *bytes)
{
    const pass *halves = context;
    if (process != mt_team_filler(halves->merge->team))
        return MT_OK;
    mt_replay *replay = bytes->data = malloc(bytes->size = sizeof *replay);
    if (!replay)
        return mt_fail_memory();
    *replay = mt_sweep_replay(&halves->sweep);
    return MT_OK;
}

static mt_status read_replay(void *context, int64_t process, mt_bytes bytes)
{
    const mt_merge *merge = ((const pass *)context)->merge;
    const mt_replay *replay = bytes.data;
    if (process == mt_team_filler(merge->team)) {
        merge->result->totals.ideal_ns = replay->ideal_ns;
        merge->result->totals.ideal_estimated = replay->is_estimated != 0;
    }
    return MT_OK;
}

static mt_status finish_blame(pass *halves)
{
    mt_mail *segments = &halves->merge->mail[MT_MAIL_SEGMENTS];
    mt_outbox outbox;
    mt_status status = mt_outbox_open(&outbox, segments);
    if (status == MT_OK)
        status = mt_blame_finish(&halves->blame, &outbox);
    if (status == MT_OK)
        mt_outbox_flush(&outbox);
    mt_outbox_close(&outbox);
    return status == MT_OK ? mt_mail_status(segments) : status;
}

static mt_status run(pass *halves)
{
    mt_merge *merge = halves->merge;
    const mt_team *team = merge->team;
    int32_t sweeper = mt_team_filler(team);
    MT_TRY(mt_merge_deliver_to(merge, MT_MAIL_LINKS, sweeper));
    MT_TRY(mt_merge_deliver_to(merge, MT_MAIL_SPANS, 0));
    mt_status status = team->process == sweeper ? mt_sweep_open(&halves->sweep, merge) : MT_OK;
    if (status == MT_OK && team->process == 0)
        status = mt_blame_open(&halves->blame, merge);
    MT_TRY(mt_team_agree(team, status));
    MT_TRY(mt_team_relay(team, "following the waits", BLOCK_OUTCOMES * sizeof(mt_outcome), fill,
                         drain, halves));
    if (merge->result->totals.whole)
        MT_TRY(mt_team_map(team, NULL, sweeper + 1, write_replay, read_replay, halves));
    return mt_team_agree(team, team->process == 0 ? finish_blame(halves) : MT_OK);
}

mt_status mt_merge_follow_waits(mt_merge *merge)
{
    pass halves = {.merge = merge};
    mt_status status = run(&halves);
    mt_sweep_close(&halves.sweep);
    mt_blame_close(&halves.blame);
    return status;
}
