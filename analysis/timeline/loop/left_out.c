#include "timeline/loop/left_out.h"

#include <math.h>

#include "base/rows.h"
#include "trace/rank_file.h"

static double count_missing_steps(const char *path, const mt_level *level)
{
    mt_profile profile;
    if (mt_rank_load(path, &profile) != MT_OK)
        return 0; /* the merge has said so */
    double calls = 0;
    if ((size_t)level->site < profile.sites.count) {
        const mt_site_row *site = &profile.sites.rows[level->site];
        calls = (double)site->calls - (double)site->polls;
    }
    mt_profile_free(&profile);
    return fmin(fmax(calls / (double)level->site_count - 1, 0) * (double)level->count, 0x1p50);
}

void mt_count_left_out_steps(const char *path, const mt_level *level, mt_periods *periods)
{
    double all_ns = 0, passed_ns = 0;
    MT_EACH (period, periods)
        all_ns += period->left_out_steps ? (double)mt_period_ns(period) : 0;
    if (all_ns <= 0)
        return;
    double missing = count_missing_steps(path, level);
    MT_EACH (period, periods) {
        if (!period->left_out_steps)
            continue;
        period->left_out_steps -= llround(missing * passed_ns / all_ns);
        passed_ns += (double)mt_period_ns(period);
        period->left_out_steps += llround(missing * passed_ns / all_ns);
    }
}

void mt_weigh_periods(const mt_kept *kept, mt_periods *periods)
{
    if (kept->is_thinned && periods->count && periods->rows[1].start_ns > kept->parts.rows->end_ns)
        periods->rows->phase = MT_PHASE_STEADY; /* the loop may have begun in a gap */
    MT_EACH (period, periods) {
        period->weight = 1;
        if (!kept->is_thinned || !period->steps)
            continue;
        const mt_kept_part *part = mt_kept_part_at(kept, period->start_ns);
        if (part && period[1].start_ns <= part->end_ns) {
            period->weight = part->weight;
            continue;
        }
        period->left_out_steps = period->steps;
        period->steps = 0;
    }
}

mt_status mt_take_steps_of_window(const mt_ranks *ranks, mt_periods *periods)
{
    const mt_timeline_input *input = ranks->input;
    const mt_loop *loop = &input->whole->loop;
    const mt_iteration_row *last = NULL;
    int64_t to_ns = input->from_ns + mt_rank_end_ns(ranks, mt_ranks_last_active(ranks));
    MT_EACH (row, &input->whole->iterations) {
        if (row->start_ns < input->from_ns ||
            (input->ends_early && row->start_ns + row->duration_ns > to_ns))
            continue;
        if (!last)
            MT_TRY(MT_APPEND(periods, .phase = input->from_ns < loop->start_ns ? MT_PHASE_SETUP
                                                                               : MT_PHASE_STEADY));
        else if (row->iteration > last->iteration + last->steps)
            MT_TRY(MT_APPEND(periods, last->start_ns + last->duration_ns - input->from_ns,
                             .left_out_steps = row->iteration - last->iteration - last->steps));
        MT_TRY(MT_APPEND(periods, row->start_ns - input->from_ns, .steps = row->steps));
        last = row;
    }
    if (!last)
        return MT_OK;
    int64_t end_ns = last->start_ns + last->duration_ns;
    return MT_APPEND(periods, end_ns - input->from_ns,
                     .phase = end_ns < loop->end_ns ? MT_PHASE_STEADY : MT_PHASE_END);
}
