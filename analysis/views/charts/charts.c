#include "views/charts/charts.h"

#include "base/heap.h"

typedef struct {
    int64_t compute_ns, mpi_ns, wait_ns, other_ns, ranks;
    const mt_job_rank *busiest;
} rank_group;

static const mt_view_column time_columns[] = {
    MT_VIEW_COLUMN("compute", SECONDS, "of the group's mean rank"),
    MT_VIEW_COLUMN("mpi", SECONDS, "in MPI, without waiting"),
    MT_VIEW_COLUMN("wait", SECONDS, "waiting for other ranks"),
    MT_VIEW_COLUMN("other", SECONDS, "mpitally's own, or paused"),
    MT_VIEW_COLUMN("busiest", RANK, "the one with the most compute; absent if none has a trace"),
    MT_VIEW_COLUMN("most", SECONDS, "its compute"),
    {0},
};

static void add_rank(rank_group *group, const mt_rank_metrics *metrics)
{
    const mt_job_rank *rank = metrics->rank;
    /* The waits of several threads, or between polls, can exceed the rank's time in MPI. */
    int64_t wait_ns = MIN(MAX(metrics->wait_ns, 0), rank->mpi_ns);
    group->ranks++;
    mt_add(&group->compute_ns, rank->compute_ns);
    mt_add(&group->mpi_ns, rank->mpi_ns - wait_ns);
    mt_add(&group->wait_ns, wait_ns);
    mt_add(&group->other_ns, mt_plus(rank->tool_ns, rank->paused_ns));
    if (!group->busiest || rank->compute_ns > group->busiest->compute_ns)
        group->busiest = rank;
}

static mt_status fill_times(const mt_report *report, mt_rows *rows)
{
    rank_group groups[MT_MAX_CHART_GROUPS] = {0};
    int64_t ranks = report->job->info.ranks, size = mt_chart_group_size(ranks);
    MT_EACH (metrics, &report->metrics)
        if (metrics->rank->wall_ns != MT_ABSENT)
            add_rank(&groups[metrics->rank->rank / size], metrics);
    for (const rank_group *at = groups; (at - groups) * size < ranks; at++) {
        double count = (double)at->ranks;
        MT_TRY(MT_ROW(rows, mt_cell_ratio(at->compute_ns, count), mt_cell_ratio(at->mpi_ns, count),
                      mt_cell_ratio(at->wait_ns, count), mt_cell_ratio(at->other_ns, count),
                      mt_cell_count(at->busiest ? at->busiest->rank : MT_ABSENT),
                      mt_cell_ns(at->busiest ? at->busiest->compute_ns : MT_ABSENT)));
    }
    return MT_OK;
}

const mt_view mt_rank_times_chart = {.columns = time_columns, .fill = fill_times};

static const mt_view_column each_rank_columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("node", ID, "its row"),
    MT_VIEW_COLUMN("compute", SECONDS, "outside MPI"),
    MT_VIEW_COLUMN("mpi", SECONDS, "in MPI, without waiting"),
    MT_VIEW_COLUMN("wait", SECONDS, "waiting for other ranks"),
    MT_VIEW_COLUMN("other", SECONDS, "mpitally's own, or paused"),
    {0},
};

static mt_status fill_each_rank(const mt_report *report, mt_rows *rows)
{
    MT_EACH (metrics, &report->metrics) {
        rank_group one = {0};
        if (metrics->rank->wall_ns != MT_ABSENT)
            add_rank(&one, metrics);
        MT_TRY(MT_ROW(rows, mt_cell_count(metrics->rank->rank), mt_cell_count(metrics->rank->node),
                      mt_cell_ns(one.compute_ns), mt_cell_ns(one.mpi_ns), mt_cell_ns(one.wait_ns),
                      mt_cell_ns(one.other_ns)));
    }
    return MT_OK;
}

const mt_view mt_each_rank_chart = {.columns = each_rank_columns, .fill = fill_each_rank};

static const mt_view_column matrix_columns[] = {
    MT_VIEW_COLUMN("sender", ID, "a group of ranks or nodes"),
    MT_VIEW_COLUMN("receiver", ID, "another"),
    MT_VIEW_COLUMN("messages", COUNT, "point-to-point"),
    MT_VIEW_COLUMN("bytes", BYTES, "in those messages"),
    MT_VIEW_COLUMN("rma_messages", COUNT, "one-sided transfers"),
    MT_VIEW_COLUMN("rma_bytes", BYTES, "in those transfers"),
    {0},
};

static int64_t node_of(const mt_job *job, int32_t rank)
{
    const mt_job_rank *found = mt_job_find_rank(job, rank);
    return found ? found->node : MT_ABSENT;
}

static void add_pairs(const mt_job *job, bool by_node, mt_job_pair *cells)
{
    int64_t count = by_node ? (int64_t)job->nodes.count : job->info.ranks;
    int64_t size = mt_chart_group_size(count);
    MT_EACH (pair, &job->matrix) {
        int64_t from = by_node ? node_of(job, pair->sender) : pair->sender;
        int64_t to = by_node ? node_of(job, pair->receiver) : pair->receiver;
        if (from < 0 || to < 0 || from >= count || to >= count)
            continue;
        mt_job_pair *cell = &cells[from / size * MT_MAX_CHART_GROUPS + to / size];
        mt_add(&cell->messages, pair->messages);
        mt_add(&cell->bytes, pair->bytes);
        mt_add(&cell->rma_messages, pair->rma_messages);
        mt_add(&cell->rma_bytes, pair->rma_bytes);
    }
}

static mt_status add_cell(mt_rows *rows, int32_t sender, int32_t receiver, const mt_job_pair *sums)
{
    return MT_ROW(rows, mt_cell_count(sender), mt_cell_count(receiver),
                  mt_cell_count(MAX(sums->messages, 0)), mt_cell_count(MAX(sums->bytes, 0)),
                  mt_cell_count(MAX(sums->rma_messages, 0)),
                  mt_cell_count(MAX(sums->rma_bytes, 0)));
}

static mt_status fill_matrix(const mt_job *job, bool by_node, mt_rows *rows)
{
    enum { CELLS = MT_MAX_CHART_GROUPS * MT_MAX_CHART_GROUPS };
    mt_job_pair *cells = calloc(CELLS, sizeof *cells);
    if (!cells)
        return mt_fail_memory();
    add_pairs(job, by_node, cells);
    mt_status status = MT_OK;
    for (int i = 0; i < CELLS && status == MT_OK; i++)
        if (cells[i].messages > 0 || cells[i].rma_messages > 0)
            status = add_cell(rows, i / MT_MAX_CHART_GROUPS, i % MT_MAX_CHART_GROUPS, &cells[i]);
    free(cells);
    return status;
}

static mt_status fill_rank_matrix(const mt_report *report, mt_rows *rows)
{
    return fill_matrix(report->job, false, rows);
}

static mt_status fill_node_matrix(const mt_report *report, mt_rows *rows)
{
    return fill_matrix(report->job, true, rows);
}

const mt_view mt_rank_matrix_chart = {.columns = matrix_columns, .fill = fill_rank_matrix};
const mt_view mt_node_matrix_chart = {.columns = matrix_columns, .fill = fill_node_matrix};

static mt_status keep_largest(const mt_job *job, mt_square square, size_t most, mt_heap *kept,
                              int64_t *total)
{
    MT_EACH (pair, &job->matrix) {
        if (pair->sender < square.sender || pair->sender - square.sender >= square.size ||
            pair->receiver < square.receiver || pair->receiver - square.receiver >= square.size)
            continue;
        mt_heap_entry entry = {mt_plus(MAX(pair->bytes, 0), MAX(pair->rma_bytes, 0)),
                               INT64_MAX - (*total)++, pair};
        if (kept->count < most && !mt_heap_push(kept, entry))
            return mt_fail_memory();
        if ((size_t)*total > most && kept->count && mt_heap_precedes(kept->rows, &entry))
            mt_heap_replace(kept, entry);
    }
    return MT_OK;
}

mt_status mt_pairs_fill(const mt_job *job, mt_square square, size_t most, mt_rows *rows,
                        int64_t *total)
{
    mt_heap kept = {0};
    *total = 0;
    mt_status status = keep_largest(job, square, most, &kept, total);
    MT_EACH (entry, &kept) {
        const mt_job_pair *pair = entry->item;
        if (status == MT_OK)
            status = add_cell(rows, pair->sender, pair->receiver, pair);
    }
    free(kept.rows);
    return status;
}
