#include "jobs/slow_nodes.h"

#include <math.h>

#include "base/hash_map.h"
#include "jobs/median.h"
#include "jobs/series.h"

#define SLOW_RATIO 1.15
#define LEAST_EXCESS_SHARE 0.05
#define LEAST_SLOW_SHARE 0.6 /* of the node's jobs; chance makes half of them the slower */

enum { FEWEST_SLOW_JOBS = 3 };

typedef struct {
    const char *key;
    mt_slow_node node;
    double log_ratios;
} tally;
typedef MT_HASH_MAP(tally) tallies;

static mt_status count_job(tallies *nodes, const char *name, const mt_listed_job *job, double ratio,
                           bool matters)
{
    tally *row = mt_hash_at(nodes, name);
    if (!row)
        return mt_fail_memory();
    mt_slow_node *node = &row->node;
    node->jobs++;
    if (!matters || ratio < SLOW_RATIO)
        return MT_OK;
    if (node->slow_jobs++ == 0)
        *node = (mt_slow_node){name, node->jobs, 1, 0, true, job};
    node->has_one_program &=
        job->summary.nodes > 1 &&
        !strcmp(job->summary.texts.program, node->example->summary.texts.program);
    row->log_ratios += log(ratio);
    return MT_OK;
}

static mt_status compare_within(tallies *nodes, const mt_listed_job *job)
{
    const char *name = job->summary.node_names;
    for (uint32_t i = 0; i < job->summary.nodes; i++, name += strlen(name) + 1) {
        mt_node_pace pace = mt_summary_pace(&job->summary, i);
        if (pace.ratio > 0)
            MT_TRY(
                count_job(nodes, name, job, pace.ratio, pace.excess_share >= LEAST_EXCESS_SHARE));
    }
    return MT_OK;
}

static const char *node_of(const mt_listed_job *run)
{
    return run->summary.node_names;
}

static int64_t start_of(const mt_listed_job *run)
{
    return run->summary.numbers.start_epoch_ns;
}

static int by_node_and_start(const void *first, const void *second)
{
    const mt_listed_job *a = *(const mt_listed_job *const *)first;
    const mt_listed_job *b = *(const mt_listed_job *const *)second;
    return strcmp(node_of(a), node_of(b)) ?: MT_ORDER(start_of(a), start_of(b));
}

static size_t count_on_node(const mt_listed_job *const *runs, size_t count)
{
    size_t same = 1;
    while (same < count && !strcmp(node_of(runs[0]), node_of(runs[same])))
        same++;
    return same;
}

/* Of the runs that have one node, which it moves to the front. */
static size_t keep_single_nodes(const mt_listed_job **runs, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (runs[i]->summary.nodes == 1)
            runs[kept++] = runs[i];
    return kept;
}

/* Runs that all came after those on other nodes say nothing: the program may have changed. */
static mt_status compare_series(void *nodes, const mt_listed_job **runs, size_t all, double *room)
{
    size_t count = keep_single_nodes(runs, all), node_count = 0, last_other = count;
    while (last_other > 0 && !strcmp(node_of(runs[last_other - 1]), node_of(runs[count - 1])))
        last_other--;
    if (!last_other)
        return MT_OK;
    int64_t last_other_ns = start_of(runs[last_other - 1]);
    double *medians = room + count;
    qsort(runs, count, sizeof(const mt_listed_job *), by_node_and_start);
    for (size_t first = 0, same; first < count; first += same) {
        same = count_on_node(runs + first, count - first);
        medians[node_count++] = mt_series_median_ns(runs + first, same, room);
    }
    mt_median(medians, node_count);
    for (size_t first = 0, same; first < count; first += same) {
        same = count_on_node(runs + first, count - first);
        double others_ns =
            mt_median_of_others(medians, node_count, mt_series_median_ns(runs + first, same, room));
        for (size_t i = first; i < first + same && start_of(runs[first]) <= last_other_ns; i++)
            MT_TRY(count_job(nodes, node_of(runs[i]), runs[i],
                             (double)runs[i]->summary.numbers.wall_ns / others_ns, true));
    }
    return MT_OK;
}

static bool is_slow(const tally *row)
{
    return row && row->node.slow_jobs >= FEWEST_SLOW_JOBS &&
           (double)row->node.slow_jobs >= LEAST_SLOW_SHARE * (double)row->node.jobs;
}

static int by_falling_jobs(const void *first, const void *second)
{
    const mt_slow_node *a = first, *b = second;
    return MT_ORDER(b->slow_jobs, a->slow_jobs) ?: strcmp(a->name, b->name);
}

/* Where the program's own imbalance may be the cause, its runs still count as its own. */
static void mark_jobs(mt_listing *listing, const tallies *nodes)
{
    MT_EACH (job, &listing->jobs) {
        const char *name = job->summary.node_names;
        for (uint32_t i = 0; i < job->summary.nodes; i++, name += strlen(name) + 1) {
            const tally *row = mt_hash_find(nodes, name);
            job->had_slow_node |= is_slow(row) && !row->node.has_one_program;
        }
    }
}

static mt_status find(mt_listing *listing, tallies *nodes)
{
    MT_EACH (job, &listing->jobs)
        MT_TRY(compare_within(nodes, job));
    MT_TRY(mt_series_each(listing, compare_series, nodes));
    MT_HASH_EACH (row, nodes) {
        if (!is_slow(row))
            continue;
        mt_slow_node *node = mt_array_push(&listing->slow_nodes);
        if (!node)
            return mt_fail_memory();
        *node = row->node;
        node->ratio = exp(row->log_ratios / (double)node->slow_jobs);
    }
    MT_SORT(&listing->slow_nodes, by_falling_jobs);
    if (listing->slow_nodes.count)
        mark_jobs(listing, nodes);
    return MT_OK;
}

mt_status mt_slow_nodes_find(mt_listing *listing)
{
    tallies nodes = {0};
    mt_status status = find(listing, &nodes);
    mt_hash_free(&nodes);
    return status;
}
