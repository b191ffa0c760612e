#include "timeline/clocks/clocks.h"

#include <stdlib.h>
#include <sys/param.h>

#include "timeline/clocks/collectives.h"
#include "timeline/clocks/fit.h"
#include "timeline/engine/partition.h"
#include "timeline/engine/step.h"

enum { MOST_DOUBT_NS = 10000 };

typedef struct {
    mt_shuffle *intervals;
    mt_constraints *constraints;
} constraining;

static mt_status take_bucket(void *context, int32_t bucket, int32_t thread, mt_shuffle_writer *out)
{
    (void)out;
    const constraining *job = context;
    return mt_constrain_by_collectives(&job->constraints[thread], job->intervals, bucket);
}

static mt_status take_collectives(const mt_team *team, constraining *job)
{
    int32_t *firsts = calloc((size_t)team->processes + 1, sizeof *firsts);
    for (int64_t p = 0; firsts && p <= team->processes; p++)
        firsts[p] = (int32_t)(p * MT_INTERVAL_BUCKETS / team->processes);
    mt_status status = mt_team_agree(team, firsts ? MT_OK : mt_fail_memory());
    if (status == MT_OK)
        status = mt_shuffle_deliver(job->intervals, team, firsts);
    if (status == MT_OK)
        status = mt_step_run(team, &(mt_step){"aligning the clocks", firsts, take_bucket, job,
                                              .others = {job->intervals}});
    free(firsts);
    return status;
}

mt_status mt_align_clocks(const mt_team *team, mt_ranks *ranks, mt_shuffle *intervals,
                          mt_constraints *constraints, mt_timeline *result)
{
    mt_timeline_totals *totals = &result->totals;
    size_t nodes = (size_t)ranks->node_count;
    MT_TRY(mt_team_agree(team, mt_array_at(&result->clocks, nodes - 1) ? MT_OK : mt_fail_memory()));
    if (nodes > 1)
        MT_TRY(take_collectives(team, &(constraining){intervals, constraints}));
    mt_shuffle_close(intervals);
    MT_TRY(mt_constraints_gather(constraints, team));
    mt_status status = MT_OK;
    if (team->process == 0)
        status = mt_fit_clocks(ranks, constraints, result->clocks.rows, totals);
    mt_constraints_free(constraints);
    MT_TRY(mt_team_agree(team, status));
    MT_TRY(mt_copy_from_root(team, totals, sizeof *totals));
    MT_TRY(mt_copy_from_root(team, result->clocks.rows, nodes * sizeof(mt_node_clock)));
    ranks->clocks = result->clocks.rows;
    for (int32_t rank = 0; rank < ranks->count; rank++)
        if (ranks->facts[rank].has_clock)
            totals->run_ns = MAX(totals->run_ns, mt_rank_end_ns(ranks, rank));
    return MT_OK;
}

/* Only some collectives went into the fit, and its times are rounded. */
int64_t mt_clock_slack_ns(const mt_timeline *result)
{
    const mt_timeline_totals *totals = &result->totals;
    int64_t doubt_ns = MAX(MIN(totals->clock_uncertainty_ns, MOST_DOUBT_NS), 0) + 2;
    return totals->clock_violation_ns + (result->clocks.count > 1 ? doubt_ns : 0);
}
