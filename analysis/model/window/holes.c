#include "model/window/holes.h"

#include "model/window/scope.h"

static mt_status add_rank(const mt_node_clock *clock, const mt_profile *profile, mt_ranges *holes)
{
    const mt_rank_info *info = &profile->info;
    MT_EACH (gap, &profile->gaps)
        MT_TRY(MT_APPEND(holes, mt_job_time_ns(clock, gap->start_ns),
                         mt_job_time_ns(clock, gap->end_ns)));
    if (info->timeline_end_ns >= 0)
        MT_TRY(MT_APPEND(holes, mt_job_time_ns(clock, info->timeline_end_ns),
                         mt_job_time_ns(clock, info->end_ns)));
    mt_ranges_settle(holes);
    return MT_OK;
}

mt_status mt_holes_find(const mt_job *whole, const mt_rank_set *ranks, mt_ranges *holes)
{
    MT_EACH (rank, &whole->ranks) {
        if (rank->timeline_ns <= 0 || rank->timeline_ns >= rank->wall_ns ||
            !mt_rank_set_has(ranks, rank->rank))
            continue;
        char path[PATH_MAX];
        mt_profile profile;
        mt_run_trace_path(&whole->run, rank->rank, path);
        MT_TRY(mt_rank_load(path, &profile));
        mt_status status = add_rank(&whole->timeline.clocks.rows[rank->node], &profile, holes);
        mt_profile_free(&profile);
        MT_TRY(status);
    }
    return MT_OK;
}

mt_status mt_holes_of_rank(const mt_job *whole, const mt_job_rank *rank, const mt_ranges *holes,
                           mt_ranges *own)
{
    if (rank->timeline_ns <= 0)
        return MT_APPEND(own, INT64_MIN, INT64_MAX);
    MT_EACH (hole, holes)
        MT_TRY(MT_APPEND(own, mt_node_time_ns(whole, rank->node, hole->start_ns),
                         mt_node_time_ns(whole, rank->node, hole->end_ns)));
    return MT_OK;
}
