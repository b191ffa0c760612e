#include "views/report.h"

static void add_up(mt_report *report)
{
    report->sums.wait_ns = report->sums.energy_uj = MT_ABSENT;
    MT_EACH (node, &report->job->nodes) {
        mt_add(&report->sums.energy_uj, node->energy_uj);
        report->nodes += node->ranks > 0;
        report->metered_nodes += node->energy_uj >= 0;
    }
    MT_EACH (metrics, &report->metrics) {
        const mt_job_rank *rank = metrics->rank;
        mt_add(&report->sums.wall_ns, rank->wall_ns);
        mt_add(&report->sums.compute_ns, rank->compute_ns);
        mt_add(&report->sums.mpi_ns, rank->mpi_ns);
        mt_add(&report->sums.wait_ns, metrics->wait_ns);
        mt_add(&report->sums.overhead_ns, rank->overhead_ns);
        mt_add(&report->sums.paused_ns, rank->paused_ns);
        report->has_partial_timeline |= rank->timeline_ns < rank->wall_ns;
        mt_add(&report->sums.calls, rank->calls);
        report->path_ns += (double)MAX(metrics->path_ns, 0);
    }
}

static mt_status list_notes(mt_report *report)
{
    MT_EACH (note, &report->job->notes)
        MT_TRY(MT_APPEND(&report->notes, note->kind, note->text));
    if (report->job->times.count == 0 && report->job->stacks.count == 0)
        MT_TRY(MT_APPEND(&report->notes, MT_NOTE_REMARK, MT_NO_STACKS ", so no function is named"));
    if (!report->is_estimated)
        return MT_OK;
    return MT_APPEND(
        &report->notes, MT_NOTE_REMARK,
        "the replay on an ideal network is an estimate, and so are serialisation and transfer");
}

mt_status mt_report_open(const mt_job *job, bool diagnoses, mt_report *report)
{
    const mt_timeline_totals *totals = &job->timeline.totals;
    *report = (mt_report){.job = job,
                          .top = MT_REPORT_TOP,
                          .is_estimated = totals->ideal_estimated && totals->ideal_ns >= 0};
    MT_TRY(mt_rank_metrics_make(job, &report->metrics));
    MT_TRY(mt_hotspots_make(job, MT_ALL_HOTSPOTS, &report->hotspots));
    MT_TRY(mt_thread_use_make(job, &report->threads));
    add_up(report);
    MT_TRY(list_notes(report));
    return mt_findings_make(job, &report->metrics, diagnoses && !job->window.ends_early,
                            &report->findings);
}

void mt_report_close(mt_report *report)
{
    mt_findings_free(&report->findings);
    free(report->metrics.rows);
    free(report->hotspots.rows);
    free(report->notes.rows);
    *report = (mt_report){0};
}

const char *mt_loop_absence(const mt_job *job)
{
    if (job->window.region)
        return "ranks are in a region at different times, so it has no steps; use --from and --to";
    if (job->info.analysis && !*job->info.analysis)
        return "the release that made this job.h5 sought no main loop; that needs the ranks' files";
    return NULL;
}

mt_cell mt_report_share(const mt_report *report, int64_t sum_ns)
{
    return mt_cell_ratio(sum_ns, (double)report->sums.wall_ns);
}

mt_cell mt_report_per_rank(const mt_report *report, int64_t sum_ns)
{
    return mt_cell_ratio(sum_ns, (double)report->job->ranks.count);
}
