#include "views/figures.h"

#define POOR_EFFICIENCY 0.8

#define FIGURE(name, unit, cell, ...)                                                              \
    {                                                                                              \
        .key = (name), .value = mt_cell_in(MT_UNIT_##unit, cell), .meaning = __VA_ARGS__           \
    }

static mt_figure efficiency(const char *key, double value, const char *label, int depth,
                            const char *meaning)
{
    return (mt_figure)FIGURE(key, SHARE, mt_cell_real(value), meaning, .label = label,
                             .depth = depth, .is_poor = value < POOR_EFFICIENCY);
}

/* The replay takes ranks that wait for a shared core for transfer, so reports then leave it out. */
static mt_figure of_replay(const mt_report *report, mt_figure figure)
{
    figure.value.is_estimate = report->is_estimated;
    if (report->findings.shares_cores_in_mpi)
        figure.label = NULL;
    return figure;
}

static int64_t if_traced(const mt_report *report, int64_t figure)
{
    return report->job->timeline.totals.traced_ranks > 0 ? figure : MT_ABSENT;
}

static mt_cell of_core_time(const mt_report *report, int64_t part_ns)
{
    return mt_cell_ns(report->findings.core_ns > 0 ? part_ns : MT_ABSENT);
}

static int64_t unexplained_ns(const mt_findings *findings)
{
    MT_EACH (loss, &findings->losses)
        if (strcmp(loss->kind, "unexplained") == 0)
            return loss->lost_ns;
    return 0;
}

mt_figures mt_figures_of(const mt_report *report)
{
    const mt_job *job = report->job;
    const mt_job_info *info = &job->info;
    const mt_timeline_totals *totals = &job->timeline.totals;
    const mt_thread_use *hybrid = &report->threads;
    int64_t ideal_ns = if_traced(report, totals->ideal_ns);
    int64_t steps = mt_loop_absence(job) ? MT_ABSENT : job->timeline.loop.steps;
    return (mt_figures){{
        FIGURE("ranks", COUNT, mt_cell_count(info->ranks), "the size of the job"),
        FIGURE("nodes", COUNT, mt_cell_count(report->nodes),
               "the hosts of the ranks that were read"),
        FIGURE("complete", FLAG, mt_cell_flag(info->complete),
               "every rank was read, is undamaged and reached MPI_Finalize"),
        FIGURE("wall_seconds", SECONDS, mt_cell_ns(info->wall_ns), "the longest rank's wall time"),
        FIGURE("messages", COUNT, mt_cell_count(info->messages), "point-to-point messages sent"),
        FIGURE("unmatched_sends", COUNT, mt_cell_count(if_traced(report, totals->unmatched_sends)),
               "messages that were never received"),
        FIGURE("unmatched_receives", COUNT,
               mt_cell_count(if_traced(report, totals->unmatched_receives)),
               "receives of messages that were never sent"),
        efficiency("load_balance", info->load_balance, "Load balance", 1,
                   "mean compute time / the longest"),
        efficiency("communication_efficiency", info->communication_efficiency, "Communication", 1,
                   "longest compute time / run time"),
        efficiency("parallel_efficiency", info->parallel_efficiency, "Parallel efficiency", 0,
                   "mean compute time / run time"),
        of_replay(report,
                  efficiency("serialisation_efficiency", info->serialisation_efficiency,
                             "Serialisation", 2,
                             "longest compute time / run time on an ideal network, less overhead")),
        of_replay(report,
                  efficiency("transfer_efficiency", info->transfer_efficiency, "Transfer", 2,
                             "run time on an ideal network / run time, both less overhead")),
        FIGURE("instructions_per_cycle", NUMBER,
               mt_cell_real(mt_rank_metrics_ipc(report->metrics.rows, report->metrics.count)),
               "over the ranks that counted both"),
        FIGURE("ranks_read", COUNT, mt_cell_count((int64_t)job->ranks.count),
               "the ranks that could be read"),
        FIGURE("running", FLAG, mt_cell_flag(info->running), "a rank still ran"),
        FIGURE("calls", COUNT, mt_cell_count(report->sums.calls), "MPI calls of all ranks"),
        FIGURE("message_bytes", BYTES, mt_cell_count(info->message_bytes),
               "in point-to-point messages, as sent"),
        FIGURE("matched_messages", COUNT, mt_cell_count(if_traced(report, totals->matched)),
               "messages with both ends known"),
        FIGURE("ambiguous_messages", COUNT, mt_cell_count(if_traced(report, totals->ambiguous)),
               "paired, but perhaps with another message of their channel"),
        FIGURE("unseen_sends", COUNT, mt_cell_count(if_traced(report, totals->unseen_sends)),
               "whose receive is not in the trace"),
        FIGURE("unseen_receives", COUNT, mt_cell_count(if_traced(report, totals->unseen_receives)),
               "whose send is not in the trace"),
        FIGURE("wait_seconds", SECONDS, mt_cell_ns(if_traced(report, totals->wait_ns)),
               "the sum of the table waits, which has those at MPI_Finalize too"),
        FIGURE("ideal_seconds", SECONDS,
               mt_cell_estimated(report->is_estimated, mt_cell_ns(ideal_ns)),
               "the run time on an ideal network"),
        FIGURE("clock_uncertainty_seconds", SECONDS,
               mt_cell_ns(if_traced(report, totals->clock_uncertainty_ns)),
               "the largest among the nodes"),
        FIGURE("overhead_seconds", SECONDS, mt_cell_ns(info->overhead_ns),
               "mpitally's estimated cost on the mean rank"),
        FIGURE("command", CODE, mt_cell_text(info->command), "as the first rank saw it"),
        FIGURE("mpi_library", TEXT, mt_cell_text(info->mpi_library), "as the first rank saw it"),
        FIGURE("job_id", TEXT, mt_cell_text(info->job_id), "the launcher's"),
        FIGURE("launch_epoch_seconds", SECONDS, mt_cell_ns(info->launch_epoch_ns),
               "when the first rank called MPI_Init, since 1970"),
        FIGURE("ideal_estimated", FLAG,
               ideal_ns < 0 ? mt_cell_absent() : mt_cell_flag(report->is_estimated),
               "ideal_seconds, serialisation and transfer are estimates"),
        FIGURE("preempted_in_mpi", FLAG, mt_cell_flag(report->findings.is_preempted_in_mpi),
               "ranks waited for a core inside MPI, and transfer measures that, not the network"),
        FIGURE("energy_joules", NUMBER, mt_cell_ratio(report->sums.energy_uj, 1e6),
               "of the job's nodes that have a meter, other jobs on them included"),
        FIGURE("core_seconds", SECONDS, of_core_time(report, report->findings.core_ns),
               "the time of all ranks and working threads"),
        FIGURE("lost_core_seconds", SECONDS, of_core_time(report, report->findings.lost_ns),
               "the part that was not useful: the sum of the table losses"),
        FIGURE("unexplained_core_seconds", SECONDS,
               of_core_time(report, unexplained_ns(&report->findings)),
               "the part of that with no known cause"),
        FIGURE("working_threads", COUNT,
               mt_cell_count(hybrid->threads ? hybrid->threads : MT_ABSENT),
               "of all ranks, without helpers that hardly run"),
        efficiency("hybrid_parallel_efficiency", hybrid->parallel_efficiency, NULL, 0,
                   "the mean thread's useful time / run time"),
        efficiency("hybrid_load_balance", hybrid->load_balance, NULL, 0,
                   "the mean thread's useful time / the longest"),
        efficiency("hybrid_communication_efficiency", hybrid->communication_efficiency, NULL, 0,
                   "the longest useful time of a thread / run time"),
        efficiency("openmp_parallel_efficiency",
                   hybrid->parallel_efficiency / info->parallel_efficiency, NULL, 0,
                   "hybrid_parallel_efficiency / parallel_efficiency"),
        efficiency("openmp_load_balance", hybrid->load_balance / info->load_balance, NULL, 0,
                   "hybrid_load_balance / load_balance"),
        efficiency("openmp_communication_efficiency",
                   hybrid->communication_efficiency / info->communication_efficiency, NULL, 0,
                   "hybrid_communication_efficiency / communication_efficiency"),
        FIGURE("iterations", COUNT, mt_cell_count(if_traced(report, steps)),
               "the steps of the main loop; 0 if none was found"),
        FIGURE("overhead_share", SHARE, mt_report_share(report, report->sums.overhead_ns),
               "mpitally's estimated cost / wall time, of all ranks", .is_for_readers = true),
        FIGURE("tool_version", TEXT, mt_cell_text(info->tool_version),
               "the release that recorded the job", .is_for_readers = true),
    }};
}
