/* The sortable tables. Past the budget a table keeps the rows that are largest in its key. */
#include <stdlib.h>

#include "report/html/data.h"
#include "trace/rank_file.h"

typedef struct {
    const mt_job *job;
    size_t key, limit;
    int64_t total;
    MT_ARRAY(json_t *) rows;
    bool failed;
} table;

static int by_falling_key(const void *first, const void *second, void *key)
{
    double a = json_number_value(json_array_get(*(json_t *const *)first, *(size_t *)key));
    double b = json_number_value(json_array_get(*(json_t *const *)second, *(size_t *)key));
    return (a < b) - (a > b);
}

static void trim(table *to)
{
    if (to->rows.count > 0)
        qsort_r(to->rows.rows, to->rows.count, sizeof(json_t *), by_falling_key, &to->key);
    while (to->rows.count > to->limit)
        json_decref(to->rows.rows[--to->rows.count]);
}

static void add_row(table *to, json_t *const *cells, size_t count)
{
    json_t *row = json_array();
    for (size_t i = 0; i < count; i++)
        mt_json_push(&row, cells[i]);
    json_t **slot = row ? mt_array_push(&to->rows) : NULL;
    if (slot)
        *slot = row;
    else
        json_decref(row);
    to->failed |= !slot;
    to->total++;
    if (to->rows.count > 2 * to->limit)
        trim(to);
}

#define ROW(to, ...)                                                                               \
    do {                                                                                           \
        json_t *const cells[] = {__VA_ARGS__};                                                     \
        add_row(to, cells, sizeof cells / sizeof(json_t *));                                       \
    } while (0)
#define TEXT mt_json_text
#define COUNT mt_json_count

static json_t *ratio(double part, double whole)
{
    return part < 0 ? json_null() : mt_json_real(part / whole);
}

static double summed_wall_ns(const mt_job *job)
{
    double sum_ns = 0;
    MT_EACH (rank, &job->ranks)
        sum_ns += MAX(rank->wall_ns, 0);
    return sum_ns;
}

static json_t *function_of(const mt_job *job, int32_t site)
{
    return site < 0 ? json_null() : TEXT(job->functions.rows[job->sites.rows[site].function].name);
}

static void functions(table *to)
{
    double wall_ns = summed_wall_ns(to->job);
    MT_EACH (at, &to->job->functions)
        if (!at->outside_wall)
            ROW(to, TEXT(at->name), COUNT(at->duration_ns), ratio(at->duration_ns, wall_ns),
                COUNT(at->calls), ratio(at->duration_ns, at->calls), COUNT(at->bytes_sent),
                COUNT(at->bytes_received));
}

static void sites(table *to)
{
    const mt_job *job = to->job;
    double wall_ns = summed_wall_ns(job);
    MT_EACH (at, &job->sites) {
        int32_t site = at - job->sites.rows;
        if (!job->functions.rows[at->function].outside_wall)
            ROW(to, function_of(job, site), mt_json_place(job, site), COUNT(at->duration_ns),
                ratio(at->duration_ns, wall_ns), COUNT(at->calls), COUNT(at->bytes_sent),
                COUNT(at->max_rank), COUNT(at->max_ns));
    }
}

static void origins(table *to)
{
    static const char *const kinds[] = {"late sender", "late receiver", "collective", "finalize"};
    const mt_job *job = to->job;
    MT_EACH (at, &job->timeline.origins)
        ROW(to, COUNT(at->cause_rank), mt_json_place(job, at->site_before),
            mt_json_place(job, at->site_after),
            at->region < 0 ? json_null() : TEXT(job->regions.rows[at->region].name),
            function_of(job, at->waiting_site), TEXT(kinds[at->kind]),
            COUNT(at->direct_ns + at->chained_ns), COUNT(at->chained_ns));
}

static void path_sites(table *to)
{
    const mt_job *job = to->job;
    MT_EACH (at, &job->timeline.path_sites)
        ROW(to, function_of(job, at->site), mt_json_place(job, at->site), COUNT(at->compute_ns),
            COUNT(at->mpi_ns), ratio(at->compute_ns + at->mpi_ns, job->timeline.totals.run_ns));
}

static void regions(table *to)
{
    const mt_job *job = to->job;
    struct {
        int64_t calls, duration_ns, mpi_ns;
        const mt_job_rank_region *longest;
    } *sums = calloc(job->regions.count + 1, sizeof *sums);
    to->failed |= !sums;
    if (!sums)
        return;
    MT_EACH (at, &job->rank_regions) {
        __typeof__(sums) sum = &sums[at->region];
        sum->calls += at->calls;
        sum->duration_ns += at->duration_ns;
        sum->mpi_ns += at->mpi_ns;
        if (!sum->longest || at->duration_ns > sum->longest->duration_ns)
            sum->longest = at;
    }
    double wall_ns = summed_wall_ns(job);
    for (size_t i = 0; i < job->regions.count; i++)
        if (sums[i].longest)
            ROW(to, TEXT(job->regions.rows[i].name), COUNT(sums[i].duration_ns),
                ratio(sums[i].duration_ns, wall_ns), COUNT(sums[i].calls), COUNT(sums[i].mpi_ns),
                COUNT(sums[i].longest->rank), COUNT(sums[i].longest->duration_ns));
    free(sums);
}

static json_t *quality(uint32_t flags, const char *absent)
{
    if (*absent)
        return TEXT(absent);
    if (flags & (MT_COUNT_SATURATED | MT_COUNT_RESET | MT_COUNT_DROPPED))
        return TEXT("a lower bound");
    if (flags & MT_COUNT_SCALED)
        return TEXT("an estimate: multiplexed");
    return TEXT(flags & MT_COUNT_ESTIMATED ? "the part in MPI is an estimate" : "");
}

static void counters(table *to)
{
    MT_EACH (at, &to->job->events)
        if (!(at->flags & MT_EVENT_NODE) || at->holders == 0)
            ROW(to, TEXT(at->name), TEXT(at->unit), COUNT(at->sum), ratio(at->in_mpi, at->sum),
                COUNT(at->min), COUNT(at->max), COUNT(at->max_holder),
                quality(at->quality, at->absent));
}

static void region_counters(table *to)
{
    const mt_job *job = to->job;
    MT_EACH (at, &job->region_counters)
        ROW(to, TEXT(job->regions.rows[at->owner].name), TEXT(job->events.rows[at->event].name),
            TEXT(job->events.rows[at->event].unit), COUNT(at->total));
}

static void network(table *to)
{
    const mt_job *job = to->job;
    MT_EACH (at, &job->network)
        ROW(to, TEXT(job->nodes.rows[at->node].name), TEXT(job->events.rows[at->event].name),
            TEXT(job->events.rows[at->event].unit), COUNT(at->total),
            quality(at->flags & ~MT_COUNT_ESTIMATED, ""));
}

static void ranks(table *to)
{
    const mt_job *job = to->job;
    mt_html_waiting *waiting = mt_html_waiting_of_ranks(job);
    to->failed |= !waiting;
    if (!waiting)
        return;
    MT_EACH (at, &job->ranks) {
        bool traced = job->timeline.totals.traced_ranks > 0 && at->timeline_ns > 0;
        ROW(to, COUNT(at->rank), TEXT(job->nodes.rows[at->node].name), COUNT(at->wall_ns),
            COUNT(at->compute_ns), COUNT(at->mpi_ns),
            COUNT(traced ? waiting[at - job->ranks.rows].all_ns : MT_ABSENT), COUNT(at->calls),
            TEXT(mt_ending_names[at->ending]));
    }
    free(waiting);
}

static void pending(table *to)
{
    const mt_job *job = to->job;
    MT_EACH (at, &job->pending)
        ROW(to, COUNT(at->rank), COUNT(at->thread), function_of(job, at->site),
            mt_json_place(job, at->site), COUNT(MAX(at->peer, MT_ABSENT)),
            COUNT(MAX(at->tag, MT_ABSENT)), COUNT(at->duration_ns));
}

/* A column is "heading:kind", with a kind that page/tables.js knows how to print. */
static const struct {
    const char *title, *about, *columns;
    size_t key;
    void (*fill)(table *to);
} layouts[] = {
    {"Unfinished calls", "Calls that had not returned, with a row for each operation awaited.",
     "Rank:id|Thread:id|Function:code|Called from:code|Peer:id|Tag:id|For:time", 6, pending},
    {"Functions", "Summed over ranks. MPI_Init and MPI_Finalize lie outside wall time.",
     "Function:code|Time:time|Of wall time:share|Calls:count|Mean:time|Sent:bytes|Received:bytes",
     1, functions},
    {"Call sites", "Summed over ranks.",
     "Function:code|Called from:code|Time:time|Of wall time:share|Calls:count|Sent:bytes|"
     "Longest on rank:id|Time there:time",
     2, sites},
    {"Causes of waiting",
     "The stretch of compute at which each chain of waits began, summed over the waiting ranks.",
     "Late rank:id|Computing from:code|To:code|Region:text|Others waited in:code|Kind:text|"
     "Waiting:time|Through a chain:time",
     6, origins},
    {"Critical path",
     "Time on the path in each site's calls, and in the compute that leads to them.",
     "Function:code|Called from:code|Compute before:time|In MPI:time|Of the path:share", 4,
     path_sites},
    {"Regions", "Summed over ranks, inner regions included.",
     "Region:text|Time:time|Of wall time:share|Visits:count|In MPI:time|Longest on rank:id|"
     "Time there:time",
     1, regions},
    {"Region counters", "Summed over ranks, inner regions included.",
     "Region:text|Event:code|Unit:text|Total:count", 3, region_counters},
    {"Counters", "Summed over each rank's threads.",
     "Event:code|Unit:text|Total:count|In MPI:share|Least:count|Most:count|On rank:id|Note:text", 2,
     counters},
    {"Interconnect", "These counters belong to the whole node, other jobs included.",
     "Node:text|Event:code|Unit:text|Total:count|Note:text", 3, network},
    {"Ranks", "Waiting includes the wait at MPI_Finalize, which lies after the rank's wall time.",
     "Rank:id|Node:text|Wall:time|Compute:time|In MPI:time|Waiting:time|Calls:count|Ending:text", 3,
     ranks},
};

json_t *mt_html_tables(const mt_job *job, const mt_html_budget *budget)
{
    json_t *tables = json_array();
    for (size_t i = 0; i < MT_COUNT(layouts); i++) {
        table made = {.job = job, .key = layouts[i].key, .limit = budget->table_rows};
        layouts[i].fill(&made);
        trim(&made);
        json_t *rows = made.failed ? NULL : json_array();
        for (size_t row = 0; row < made.rows.count; row++)
            mt_json_push(&rows, made.rows.rows[row]);
        free(made.rows.rows);
        mt_json_push(&tables,
                     json_pack("{ss ss ss si sI so}", "title", layouts[i].title, "about",
                               layouts[i].about, "columns", layouts[i].columns, "key",
                               (int)made.key, "total", (json_int_t)made.total, "rows", rows));
    }
    return tables;
}
