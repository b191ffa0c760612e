#include "model/times.h"

#include <math.h>
#include <string.h>

#include "base/rows.h"

static int64_t cost_of(int64_t calls, int64_t each_ns, int64_t most_ns)
{
    return (int64_t)fmin((double)MAX(each_ns, 0) * (double)MAX(calls, 0), (double)most_ns);
}

static int64_t timed_calls(const mt_job_rank *rank, const mt_profile *profile)
{
    int64_t repeats = 0;
    MT_EACH (site, &profile->sites)
        mt_add(&repeats, MAX(site->repeats, 0));
    return mt_minus(rank->calls, repeats);
}

/* MPI itself does nothing in MPI_Pcontrol, so all the time in that is the tool's. */
static int64_t cost_inside_calls(const mt_job_rank *rank, const mt_profile *profile,
                                 int64_t each_ns)
{
    int64_t control_calls = 0, control_ns = 0;
    MT_EACH (site, &profile->sites)
        if (strcmp(site->function, "MPI_Pcontrol") == 0) {
            mt_add(&control_calls, site->calls);
            mt_add(&control_ns, site->duration_ns);
        }
    control_ns = MIN(control_ns, rank->mpi_ns);
    return control_ns + cost_of(mt_minus(timed_calls(rank, profile), control_calls), each_ns,
                                rank->mpi_ns - control_ns);
}

/* A part of each call's cost lies around it, and would pass for compute; the rest is in mpi_ns. */
static void charge_calls(mt_job_rank *rank, const mt_profile *profile)
{
    const mt_rank_info *info = &profile->info;
    if (info->call_cost_outside_ns < 0) {
        rank->overhead_ns =
            rank->tool_ns + cost_of(rank->calls, info->call_cost_ns, rank->wall_ns / 2);
        return;
    }
    int64_t outside_ns = MIN(info->call_cost_outside_ns, MAX(info->call_cost_ns, 0));
    int64_t taken_ns = cost_of(timed_calls(rank, profile), outside_ns, rank->compute_ns);
    rank->compute_ns = MAX(rank->compute_ns - taken_ns, 0);
    rank->tool_ns += taken_ns;
    rank->overhead_ns =
        rank->tool_ns + cost_inside_calls(rank, profile, info->call_cost_ns - outside_ns);
}

void mt_times_split(mt_job_rank *rank, const mt_profile *profile)
{
    const mt_rank_info *info = &profile->info;
    rank->wall_ns = rank->mpi_ns = rank->compute_ns = rank->tool_ns = rank->paused_ns = MT_ABSENT;
    rank->overhead_ns = rank->timeline_ns = MT_ABSENT;
    if (info->start_ns == -1 || info->end_ns < info->start_ns)
        return;
    rank->wall_ns = mt_minus(info->end_ns, info->start_ns);
    rank->mpi_ns = MAX(info->mpi_ns, 0);
    rank->tool_ns = MAX(info->tool_ns, 0);
    rank->paused_ns = MAX(info->paused_ns, 0);
    int64_t other_ns = mt_plus(mt_plus(rank->mpi_ns, rank->tool_ns), rank->paused_ns);
    rank->compute_ns = MAX(rank->wall_ns - other_ns, 0);
    charge_calls(rank, profile);
    if (info->profile_mode)
        rank->timeline_ns = 0;
    else if (info->timeline_end_ns == -1)
        rank->timeline_ns = rank->wall_ns;
    else
        rank->timeline_ns = MAX(mt_minus(info->timeline_end_ns, info->start_ns), 0);
    MT_EACH (gap, &profile->gaps)
        rank->timeline_ns =
            MAX(rank->timeline_ns - MAX(mt_minus(gap->end_ns, gap->start_ns), 0), 0);
}

static int64_t recorded_ns(const mt_job_rank *rank)
{
    return MAX(rank->wall_ns - rank->paused_ns, 0);
}

/* Every rank would be done sooner by its own overhead. And the others wait in MPI for the busiest,
 * so all would be by what the tool adds to that rank's work, as far as it does not end early. */
static int64_t run_without_tool(const mt_job *job, int64_t run_ns, int64_t compute_max_ns)
{
    int64_t longest_ns = 0, busiest_ns = 0, early_ns = 0;
    MT_EACH (rank, &job->ranks) {
        if (rank->wall_ns == MT_ABSENT)
            continue;
        longest_ns = MAX(longest_ns, recorded_ns(rank) - rank->overhead_ns);
        if (rank->compute_ns + rank->overhead_ns > busiest_ns) {
            busiest_ns = rank->compute_ns + rank->overhead_ns;
            early_ns = run_ns - recorded_ns(rank);
        }
    }
    int64_t delay_ns = MAX(busiest_ns - compute_max_ns - early_ns, 0);
    return MAX(MIN(longest_ns, run_ns - delay_ns), compute_max_ns);
}

void mt_times_add_up(mt_job *job, bool knows_tool_cost)
{
    double compute_sum_ns = 0, overhead_sum_ns = 0, ranks = 0;
    int64_t compute_max_ns = 0, run_ns = 0;
    mt_job_info *info = &job->info;
    info->wall_ns = MT_ABSENT;
    MT_EACH (rank, &job->ranks) {
        if (rank->wall_ns == MT_ABSENT)
            continue;
        ranks++;
        compute_sum_ns += (double)rank->compute_ns;
        compute_max_ns = MAX(compute_max_ns, rank->compute_ns);
        run_ns = MAX(run_ns, recorded_ns(rank));
        overhead_sum_ns += (double)rank->overhead_ns;
        info->wall_ns = MAX(info->wall_ns, rank->wall_ns);
    }
    if (knows_tool_cost)
        run_ns = run_without_tool(job, run_ns, compute_max_ns);
    info->useful_run_ns = ranks ? run_ns : MT_ABSENT;
    info->overhead_ns = ranks ? (int64_t)fmin(overhead_sum_ns / ranks, 0x1p62) : MT_ABSENT;
    info->load_balance = compute_max_ns > 0 ? compute_sum_ns / ranks / (double)compute_max_ns : NAN;
    /* Where the tool's cost has swallowed all compute time, what is left is the estimate's error.
     */
    if (knows_tool_cost && compute_max_ns == 0 && info->overhead_ns > run_ns)
        run_ns = 0;
    info->communication_efficiency = run_ns > 0 ? (double)compute_max_ns / (double)run_ns : NAN;
    info->parallel_efficiency = run_ns > 0 ? compute_sum_ns / ranks / (double)run_ns : NAN;
    info->serialisation_efficiency = info->transfer_efficiency = NAN;
}

/* No replay can be shorter than the longest compute time, or longer than the run. */
static void split_communication_efficiency(mt_job *job)
{
    mt_job_info *info = &job->info;
    const mt_timeline_totals *totals = &job->timeline.totals;
    if (!totals->whole || totals->ideal_ns < 0 || totals->run_ns <= 0 ||
        !(info->communication_efficiency > 0))
        return;
    /* The replay keeps the tool's cost, which is in neither efficiency. */
    int64_t tool_ns = info->wall_ns - info->useful_run_ns;
    double ideal = (double)(totals->ideal_ns - tool_ns) / (double)(totals->run_ns - tool_ns);
    info->transfer_efficiency = fmin(fmax(ideal, info->communication_efficiency), 1);
    info->serialisation_efficiency = info->communication_efficiency / info->transfer_efficiency;
}

static int64_t in_job_time(const mt_job *job, const mt_job_rank *rank, int64_t node_ns)
{
    if (node_ns == MT_ABSENT || (size_t)rank->node >= job->timeline.clocks.count)
        return MT_ABSENT;
    return MAX(mt_job_time_ns(&job->timeline.clocks.rows[rank->node], node_ns), 0);
}

void mt_times_finish(mt_job *job)
{
    MT_EACH (rank, &job->ranks) {
        rank->died_ns = in_job_time(job, rank, rank->died_ns);
        rank->last_end_ns = in_job_time(job, rank, rank->last_end_ns);
    }
    split_communication_efficiency(job);
}
