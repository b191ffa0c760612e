#include "cli/predict/prediction.h"

#include <math.h>

#include "base/rows.h"
#include "model/hotspots.h"
#include "model/timeline_input.h"

enum { MOST_YEARS = 50 };
#define YEAR_NS INT64_C(31557600000000000)

static int64_t stored_gain_ns(const mt_job *job, mt_remedy remedy)
{
    MT_EACH (gain, &job->timeline.gains)
        if (gain->remedy == (int32_t)remedy)
            return gain->gain_ns;
    return MT_ABSENT;
}

/* NULL if there can be one. */
static const char *why_no_replay(const mt_job *job)
{
    const mt_timeline_totals *totals = &job->timeline.totals;
    if (totals->traced_ranks == 0)
        return "the run has no timeline";
    if (!totals->whole && job->timeline.gains.count == 0)
        return "the timeline is paused, cut short or lacks a rank";
    return job->run.files.count ? NULL : "the ranks' traces are not beside job.h5";
}

static mt_status replay(const mt_job *job, const mt_scenario *scenario, mt_prediction *prediction)
{
    mt_job_input made = {0};
    mt_timeline timeline = {0};
    mt_team team = mt_team_alone(0);
    mt_status status = mt_job_timeline_input(job, &made);
    made.input.scenario = scenario;
    for (int32_t rank = 0; prediction->has_one_rank_groups && rank < made.input.rank_count; rank++)
        made.ranks[rank].group = 0;
    if (status == MT_OK)
        status = mt_timeline_merge(&team, &made.input, &timeline);
    const mt_timeline_totals *totals = &timeline.totals;
    if (status == MT_OK && totals->predicted_ns < 0)
        status = mt_fail(MT_ERR_CORRUPT, "cannot replay the run: %s",
                         timeline.notes.count ? timeline.notes.rows[0].text
                                              : "its timeline is not whole");
    if (status == MT_OK && totals->predicted_ns > MOST_YEARS * YEAR_NS)
        status = mt_fail(MT_ERR_INVALID, "with those changes the run would take more than %d years",
                         MOST_YEARS);
    prediction->predicted_ns =
        MAX(prediction->measured_ns + (totals->predicted_ns - totals->run_ns), 0);
    mt_timeline_free(&timeline);
    mt_job_input_free(&made);
    return status;
}

/* By the thread that saves most. */
static double saved_ns(const mt_job *job, const mt_job_rank *rank, const double *frame_speeds)
{
    size_t count;
    const mt_job_stack *stacks = mt_job_stacks_of(job, rank->rank, &count);
    MT_ARRAY(double) threads = {0};
    double most_ns = 0, *sum_ns;
    for (size_t i = 0; frame_speeds && i < count; i++)
        if (stacks[i].frame != MT_NO_FRAME &&
            (sum_ns = mt_array_at(&threads, (size_t)stacks[i].thread))) {
            *sum_ns +=
                (double)stacks[i].duration_ns * fmax(1 - 1 / frame_speeds[stacks[i].frame], 0);
            most_ns = fmax(most_ns, *sum_ns);
        }
    free(threads.rows);
    return fmin(most_ns, (double)rank->compute_ns);
}

typedef struct {
    double compute_ns, ranks;
} group_sum;

/* No run is shorter than any rank's compute time, or gains more than all ranks save together. */
static mt_status bound(const mt_job *job, const mt_scenario *scenario, mt_prediction *prediction)
{
    MT_ARRAY(group_sum) groups = {0};
    double longest_ns = 0, all_saved_ns = 0;
    MT_EACH (rank, &job->ranks) {
        if (rank->compute_ns == MT_ABSENT)
            continue;
        double own_saved_ns = saved_ns(job, rank, scenario->frame_speeds);
        int32_t group = prediction->has_one_rank_groups ? 0 : MAX(rank->group, 0);
        group_sum *sum = mt_array_at(&groups, (size_t)(scenario->balances ? group : rank->rank));
        if (!sum) {
            free(groups.rows);
            return mt_fail_memory();
        }
        *sum =
            (group_sum){sum->compute_ns + (double)rank->compute_ns - own_saved_ns, sum->ranks + 1};
        all_saved_ns += own_saved_ns;
    }
    MT_EACH (sum, &groups)
        longest_ns = fmax(longest_ns, sum->compute_ns / fmax(sum->ranks, 1));
    free(groups.rows);
    if (!scenario->balances)
        longest_ns = fmax(longest_ns, (double)prediction->measured_ns - all_saved_ns);
    prediction->predicted_ns = MIN((int64_t)longest_ns, prediction->measured_ns);
    return MT_OK;
}

mt_status mt_predict(const mt_job *job, const mt_scenario *scenario, mt_prediction *prediction)
{
    const mt_timeline_totals *totals = &job->timeline.totals;
    const char *reason = why_no_replay(job);
    size_t groups = 1;
    MT_EACH (rank, &job->ranks)
        groups = MAX(groups, (size_t)MAX(rank->group, 0) + 1);
    *prediction = (mt_prediction){
        .measured_ns = job->info.wall_ns,
        .predicted_ns = job->info.wall_ns,
        .replayed_share = 1 - (double)totals->left_out_ns / (double)MAX(totals->run_ns, 1),
        .is_extrapolated = totals->covered_ns > totals->run_ns - totals->left_out_ns,
        .has_one_rank_groups = groups == job->ranks.count,
        .between_groups_ns = groups > 1 && groups < job->ranks.count
                                 ? stored_gain_ns(job, MT_WITH_GROUP_BALANCE)
                                 : MT_ABSENT};
    if (job->info.wall_ns == MT_ABSENT)
        return mt_fail(MT_ERR_INVALID, "no rank got past MPI_Init, so there is no run to replay");
    if (!reason)
        return replay(job, scenario, prediction);
    if (scenario->latency_ns || scenario->bytes_per_s > 0 || scenario->site_speeds)
        return mt_fail(MT_ERR_INVALID,
                       "cannot predict a change to MPI or the network: that takes a replay of "
                       "every call, and %s",
                       reason);
    if (!scenario->frame_speeds && !scenario->balances)
        return MT_OK;
    int64_t gain_ns = stored_gain_ns(job, prediction->has_one_rank_groups ? MT_WITH_GROUP_BALANCE
                                                                          : MT_WITH_BALANCE);
    if (!scenario->frame_speeds && gain_ns != MT_ABSENT) {
        prediction->predicted_ns = MAX(prediction->measured_ns - gain_ns, 0);
        return MT_OK;
    }
    prediction->bound_reason = reason;
    return bound(job, scenario, prediction);
}
