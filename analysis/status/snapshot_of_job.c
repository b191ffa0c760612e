#include "status/snapshot_of_job.h"

static mt_status take_site(mt_snapshot *snapshot, const mt_job *job, int32_t own, int32_t *site)
{
    *site = MT_SNAPSHOT_NONE;
    if (own < 0)
        return MT_OK;
    const mt_job_site *row = &job->sites.rows[own];
    return mt_snapshot_add_site(snapshot, job->functions.rows[row->function].name, &row->place,
                                site);
}

static int64_t last_sign_ns(const mt_job *job, const mt_job_rank *rank)
{
    if (rank->wall_ns == MT_ABSENT || (size_t)rank->node >= job->timeline.clocks.count)
        return MAX(rank->wall_ns, 0);
    return mt_job_time_ns(&job->timeline.clocks.rows[rank->node],
                          mt_plus(rank->start_ns, rank->wall_ns));
}

/* *next is the first of job->pending that has not been taken. */
static mt_status take_calls(mt_snapshot *snapshot, const mt_job *job, const mt_job_rank *rank,
                            size_t *next)
{
    int32_t site;
    size_t first = *next;
    for (; *next < job->pending.count && job->pending.rows[*next].rank == rank->rank; ++*next) {
        const mt_job_pending *call = &job->pending.rows[*next];
        if (*next > first && call[-1].thread == call->thread)
            continue;
        MT_TRY(take_site(snapshot, job, call->site, &site));
        MT_TRY(MT_APPEND(&snapshot->threads, .rank = rank->rank, .thread = call->thread,
                         .site = site, .is_in_mpi = true, .duration_ns = call->duration_ns,
                         .polls = call->polls));
    }
    if (*next > first)
        return MT_OK;
    MT_TRY(take_site(snapshot, job, rank->last_site, &site));
    int64_t since_ns = mt_minus(snapshot->ranks.rows[rank->rank].end_ns, rank->last_end_ns);
    return MT_APPEND(&snapshot->threads, .rank = rank->rank, .site = site,
                     .duration_ns = MAX(since_ns, 0));
}

mt_status mt_snapshot_of_job(mt_snapshot *snapshot, const mt_job *job)
{
    snapshot->lacks_operations = true;
    if (!mt_array_at(&snapshot->ranks, (size_t)job->info.ranks - 1))
        return mt_fail_memory();
    size_t next = 0;
    MT_EACH (rank, &job->ranks) {
        mt_snapshot_rank *row = &snapshot->ranks.rows[rank->rank];
        *row = (mt_snapshot_rank){.ran_ns = MAX(rank->wall_ns, 0),
                                  .end_signal = rank->end_signal,
                                  .exit_status = rank->exit_status,
                                  .first_thread = snapshot->threads.count};
        mt_snapshot_set_end(row, rank->ending, last_sign_ns(job, rank),
                            rank->died_ns == MT_ABSENT ? NULL : &rank->died_ns);
        MT_TRY(take_calls(snapshot, job, rank, &next));
        row->threads = snapshot->threads.count - row->first_thread;
    }
    return MT_OK;
}
