#include "trace/rank_schema.h"
#include "views/ranking.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", ID, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("node", TEXT, "its host"),
    MT_VIEW_COLUMN("wall_seconds", SECONDS,
                   "from MPI_Init to MPI_Finalize, or the last sign of life"),
    MT_VIEW_COLUMN("mpi_seconds", SECONDS, "with at least one thread in MPI"),
    MT_VIEW_COLUMN("compute_seconds", SECONDS, "what MPI, mpitally and pauses leave of wall time"),
    MT_VIEW_COLUMN("tool_seconds", SECONDS, "mpitally's own, as measured"),
    MT_VIEW_COLUMN("ending", TEXT, "finalized, aborted, exited, running or unknown"),
    MT_VIEW_COLUMN("paused_seconds", SECONDS, "between MPI_Pcontrol(0) and MPI_Pcontrol(1)"),
    MT_VIEW_COLUMN("wait_seconds", SECONDS, "waiting for other ranks, without MPI_Finalize"),
    MT_VIEW_COLUMN("caused_wait_seconds", SECONDS,
                   "all ranks' waits whose chain began at this rank"),
    MT_VIEW_COLUMN("timeline_seconds", SECONDS, "how much of the wall time has a timeline"),
    MT_VIEW_COLUMN("calls", COUNT, "MPI calls that returned"),
    MT_VIEW_COLUMN("instructions_per_cycle", NUMBER, "of all its threads, MPI included"),
    MT_VIEW_COLUMN("pid", ID, "its process"),
    MT_VIEW_COLUMN("cpus", TEXT, "its affinity"),
    MT_VIEW_COLUMN("preemptions", COUNT, "involuntary context switches"),
    MT_VIEW_COLUMN("startup_seconds", SECONDS,
                   "from the start of its process to the return of MPI_Init"),
    MT_VIEW_COLUMN("peak_rss_bytes", BYTES, "its most resident memory"),
    MT_VIEW_COLUMN("group", ID, "ranks with the same job share one"),
    MT_READERS_COLUMN("role", TEXT, "whether it is the most or least loaded, or the median"),
    MT_READERS_COLUMN("compute_share", SHARE, "compute / the job's wall time"),
    MT_READERS_COLUMN("busy_share", SHARE, "compute and MPI / the job's wall time"),
    {0},
};

static const mt_field html_fields[] = {
    MT_FIELD("Rank", "rank"),
    MT_FIELD("Node", "node"),
    MT_FIELD("Wall", "wall_seconds"),
    MT_FIELD("Compute", "compute_seconds"),
    MT_FIELD("In MPI", "mpi_seconds"),
    MT_FIELD("Waiting", "wait_seconds"),
    MT_FIELD("Makes wait", "caused_wait_seconds"),
    MT_FIELD("Calls", "calls"),
    MT_FIELD("Peak memory", "peak_rss_bytes"),
    MT_FIELD("Group", "group"),
    MT_FIELD("Ending", "ending"),
    {0},
};

static const mt_field terminal_fields[] = {
    MT_FIELD("Rank", "rank", "role"),
    MT_FIELD("compute", "compute_seconds"),
    MT_FIELD("MPI", "mpi_seconds"),
    MT_FIELD("waits", "wait_seconds"),
    MT_FIELD("makes wait", "caused_wait_seconds"),
    MT_FIELD("# compute  . MPI", "compute_share", "busy_share", MT_STYLE_BAR),
    MT_FIELD("node", "node"),
    {0},
};

static mt_status add(const mt_job *job, const mt_rank_metrics *metrics, const char *role,
                     bool names_node, mt_rows *rows)
{
    const mt_job_rank *rank = metrics->rank;
    double wall_ns = (double)job->info.wall_ns;
    return MT_ROW(
        rows, mt_cell_count(rank->rank),
        mt_cell_text(names_node ? job->nodes.rows[rank->node].name : ""), mt_cell_ns(rank->wall_ns),
        mt_cell_ns(rank->mpi_ns), mt_cell_ns(rank->compute_ns), mt_cell_ns(rank->tool_ns),
        mt_cell_text(mt_ending_names[rank->ending]), mt_cell_ns(rank->paused_ns),
        mt_cell_ns(metrics->wait_ns), mt_cell_ns(metrics->caused_ns), mt_cell_ns(rank->timeline_ns),
        mt_cell_count(rank->calls), mt_cell_real(mt_rank_metrics_ipc(metrics, 1)),
        mt_cell_count(rank->pid), mt_cell_text(rank->cpus), mt_cell_count(rank->preemptions),
        mt_cell_ns(rank->startup_ns), mt_cell_count(rank->peak_rss_bytes),
        mt_cell_count(rank->group), mt_cell_text(role), mt_cell_ratio(rank->compute_ns, wall_ns),
        mt_cell_ratio(mt_plus(rank->compute_ns, rank->mpi_ns), wall_ns));
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (metrics, &report->metrics)
        MT_TRY(add(report->job, metrics, "", true, rows));
    return MT_OK;
}

/* From the most loaded to the least; of a large job, both ends and the median. */
static mt_status fill_terminal(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    mt_ranking order;
    MT_TRY(MT_RANK_BY(&job->ranks, compute_ns, &order));
    size_t count = order.count, ends = MAX((report->top - 1) / 2, 1);
    while (count > 1 && order.rows[count - 1].key == MT_ABSENT)
        count--;
    bool all = count <= report->top + 3;
    mt_status status = MT_OK;
    for (size_t i = 0; i < count && status == MT_OK; i++) {
        const char *role = count == 1               ? ""
                           : i == 0                 ? "most loaded"
                           : i == count - 1         ? "least loaded"
                           : !all && i == count / 2 ? "median"
                                                    : "";
        if (all || *role || i < ends || i >= count - ends)
            status = add(job, &report->metrics.rows[order.rows[i].row], role, job->nodes.count > 1,
                         rows);
    }
    free(order.rows);
    return status;
}

const mt_view mt_ranks_view = {
    .name = "ranks",
    .description = "each rank's times and ending",
    .columns = columns,
    .fill = fill,
    .html = {.tab = 11,
             .about = "Waiting is the part of the time in MPI spent waiting for another rank.",
             .fields = html_fields,
             .order = "compute_seconds"},
    .terminal = {terminal_fields, fill_terminal},
};
