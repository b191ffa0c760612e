#include "views/charts/focus.h"

enum { NEIGHBOURS = 4 /* on each side */, STANDING_OUT = 4 };

mt_focus mt_focus_between(const mt_job *job, int64_t first, int64_t last)
{
    mt_focus focus = {0};
    MT_EACH (rank, &job->ranks)
        if (rank->rank >= first && rank->rank <= last && focus.count < MT_MAX_FOCUS)
            focus.ranks[focus.count++] = rank;
    return focus;
}

static void find_standing_out(const mt_report *report, int32_t ranks[STANDING_OUT])
{
    const mt_rank_metrics *first = report->metrics.rows;
    const mt_rank_metrics *cause = first, *most = first, *least = first;
    MT_EACH (at, &report->metrics) {
        cause = at->caused_ns > cause->caused_ns ? at : cause;
        most = at->rank->compute_ns > most->rank->compute_ns ? at : most;
        least = at->rank->compute_ns < least->rank->compute_ns ? at : least;
    }
    const mt_rank_metrics *found[STANDING_OUT] = {first, cause, most, least};
    for (size_t i = 0; i < STANDING_OUT; i++)
        ranks[i] = found[i]->rank->rank;
}

mt_focus mt_focus_choose(const mt_report *report)
{
    const mt_job *job = report->job;
    if (job->ranks.count <= MT_MAX_FOCUS || !report->metrics.rows)
        return mt_focus_between(job, 0, INT32_MAX);
    int32_t centres[STANDING_OUT + MT_MAX_FINDINGS];
    size_t count = STANDING_OUT;
    find_standing_out(report, centres);
    for (size_t i = 0; i < report->findings.count; i++)
        if (report->findings.rows[i].rank != MT_ABSENT)
            centres[count++] = report->findings.rows[i].rank;
    mt_focus focus = {0};
    MT_EACH (rank, &job->ranks) {
        bool is_near = false;
        for (size_t i = 0; i < count; i++)
            is_near |= abs(rank->rank - centres[i]) <= NEIGHBOURS;
        if (is_near && focus.count < MT_MAX_FOCUS)
            focus.ranks[focus.count++] = rank;
    }
    return focus;
}

static int to_rank(const void *key, const void *row)
{
    return MT_ORDER(*(const int32_t *)key, (*(const mt_job_rank *const *)row)->rank);
}

bool mt_focus_has(const mt_focus *focus, int32_t rank)
{
    return bsearch(&rank, focus->ranks, focus->count, sizeof(const mt_job_rank *), to_rank);
}
