#include "model/window/finish.h"

#include "model/path_waits.h"
#include "model/times.h"

static void drop_ranks(const mt_job *whole, const mt_rank_set *ranks, mt_job *job)
{
    size_t kept = 0;
    MT_EACH (rank, &job->ranks) {
        rank->start_ns = mt_job_find_rank(whole, rank->rank)->start_ns;
        if (mt_rank_set_has(ranks, rank->rank))
            job->ranks.rows[kept++] = *rank;
        else
            job->nodes.rows[rank->node].ranks--;
    }
    job->ranks.count = kept;
    kept = 0;
    MT_EACH (region, &job->rank_regions)
        if (mt_job_find_rank(job, region->rank) && (region->calls > 0 || region->duration_ns > 0))
            job->rank_regions.rows[kept++] = *region;
    job->rank_regions.count = kept;
}

/* The number in the whole run of the step that is under way at that time. */
static int64_t step_at(const mt_job *whole, int64_t time_ns)
{
    const mt_iteration_row *found = NULL;
    MT_EACH (row, &whole->timeline.iterations)
        if (row->start_ns <= time_ns)
            found = row;
    if (!found || found->duration_ns <= 0)
        return 0;
    double part = (double)(time_ns - found->start_ns) / (double)found->duration_ns;
    return found->iteration + MIN((int64_t)(part * (double)found->steps), found->steps);
}

static mt_status shift_times(const mt_job *whole, mt_job *job)
{
    mt_timeline *timeline = &job->timeline;
    int64_t from_ns = job->window.from_ns, first_step = 0;
    if (from_ns > 0 && timeline->iterations.count > 0) {
        const mt_iteration_row *first = timeline->iterations.rows;
        first_step = step_at(whole, from_ns + first->start_ns +
                                        first->duration_ns / MAX(2 * first->steps, 1));
    }
    MT_EACH (step, &timeline->iterations) {
        step->iteration += first_step;
        step->start_ns += from_ns;
    }
    MT_EACH (segment, &timeline->path) {
        segment->start_ns += from_ns;
        segment->end_ns += from_ns;
    }
    timeline->loop.start_ns += from_ns;
    timeline->loop.end_ns += from_ns;
    timeline->clocks.count = 0;
    MT_EACH (clock, &whole->timeline.clocks) {
        mt_node_clock *copy = mt_array_push(&timeline->clocks);
        if (!copy)
            return mt_fail_memory();
        *copy = *clock;
    }
    timeline->totals.clock_uncertainty_ns = whole->timeline.totals.clock_uncertainty_ns;
    return MT_OK;
}

static mt_status clip_rates(const mt_job *whole, mt_job *job, bool has_all_ranks)
{
    const mt_job_window *window = &job->window;
    MT_EACH (rate, &whole->rates) {
        int64_t start_ns = MAX(rate->start_ns, window->from_ns);
        int64_t end_ns = MIN(mt_plus(rate->start_ns, rate->duration_ns),
                             window->ends_early ? window->to_ns : INT64_MAX);
        bool is_wanted =
            rate->node == MT_WHOLE_JOB ? has_all_ranks : job->nodes.rows[rate->node].ranks > 0;
        if (window->region || end_ns <= start_ns || !is_wanted)
            continue;
        double share = (double)(end_ns - start_ns) / (double)rate->duration_ns;
        MT_TRY(MT_APPEND(
            &job->rates, rate->node, start_ns, end_ns - start_ns,
            rate->bytes_sent < 0 ? MT_ABSENT : (int64_t)(share * (double)rate->bytes_sent),
            rate->bytes_received < 0 ? MT_ABSENT
                                     : (int64_t)(share * (double)rate->bytes_received)));
    }
    return MT_OK;
}

/* These are of all ranks, over a stretch of time without holes. */
static mt_status drop_joint_figures(mt_job *job)
{
    mt_timeline *timeline = &job->timeline;
    timeline->totals.ideal_ns = MT_ABSENT;
    timeline->path.count = timeline->path_ranks.count = timeline->path_sites.count = 0;
    timeline->gains.count = 0;
    if (!job->window.region)
        return mt_job_note_add(
            job, MT_NOTE_REMARK,
            "the critical path and the replay are of all ranks together, so with "
            "--ranks they are absent, and a gain is an upper bound");
    timeline->loop = MT_NO_LOOP;
    timeline->iterations.count = timeline->excess.count = 0;
    return mt_job_note_add(
        job, MT_NOTE_REMARK,
        "the critical path, the main loop, the replay and the nodes' counters need "
        "a stretch of time that all ranks share, so with --region they are "
        "absent, and a gain is an upper bound");
}

mt_status mt_window_finish(const mt_job *whole, const mt_rank_set *ranks, mt_job *job)
{
    mt_timeline_totals *totals = &job->timeline.totals;
    drop_ranks(whole, ranks, job);
    bool has_all_ranks = job->ranks.count == whole->ranks.count;
    job->window.has_some_ranks = !has_all_ranks;
    if (!has_all_ranks || job->window.region)
        MT_TRY(drop_joint_figures(job));
    if (!has_all_ranks || job->window.is_cut)
        totals->matched = totals->ambiguous = totals->unmatched_sends = totals->unmatched_receives =
            totals->unseen_sends = totals->unseen_receives = MT_ABSENT;
    MT_TRY(shift_times(whole, job));
    MT_TRY(clip_rates(whole, job, has_all_ranks));
    mt_times_finish(job);
    mt_paths_add_waits(job);
    if (whole->is_unmerged && job->timeline.loop.steps > 0)
        MT_TRY(mt_job_note_add(job, MT_NOTE_REMARK,
                               "the main loop was sought in this window alone; after 'mpitally "
                               "merge' its steps and their numbers are the whole run's"));
    if (!job->window.is_cut)
        return MT_OK;
    if (job->window.lacks_files)
        job->files.count = 0;
    return mt_job_note_add(job, MT_NOTE_REMARK,
                           "%speak memory, preemptions, unmatched messages and the counters of a "
                           "region or MPI are kept for the whole run only, so they are absent",
                           job->window.lacks_files ? "files, " : "");
}
