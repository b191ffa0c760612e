/* Time per rank, the communication matrix and the sizes of messages. */
#include <stdlib.h>

#include "report/html/data.h"

typedef struct {
    double compute_ns, mpi_ns, wait_ns, other_ns;
    int64_t ranks;
    const mt_job_rank *busiest;
} rank_group;

static void add_rank(rank_group *group, const mt_job_rank *rank, mt_html_waiting waiting)
{
    /* The waits of several threads can add up to more than the rank's time in MPI. */
    int64_t waited_ns = MIN(waiting.in_wall_ns, rank->mpi_ns);
    group->ranks++;
    group->compute_ns += rank->compute_ns;
    group->mpi_ns += rank->mpi_ns - waited_ns;
    group->wait_ns += waited_ns + (waiting.all_ns - waiting.in_wall_ns);
    group->other_ns += rank->tool_ns + rank->paused_ns;
    if (!group->busiest || rank->compute_ns > group->busiest->compute_ns)
        group->busiest = rank;
}

static json_t *time_per_rank(const mt_job *job)
{
    rank_group groups[MT_HTML_MAX_GROUPS] = {0};
    int64_t size = mt_html_group_size(job->info.ranks);
    mt_html_waiting *waiting = mt_html_waiting_of_ranks(job);
    if (!waiting)
        return NULL;
    for (size_t i = 0; i < job->ranks.count; i++)
        if (job->ranks.rows[i].wall_ns != MT_ABSENT)
            add_rank(&groups[job->ranks.rows[i].rank / size], &job->ranks.rows[i], waiting[i]);
    free(waiting);
    json_t *bars = json_array();
    for (int64_t i = 0; i * size < job->info.ranks; i++) {
        const rank_group *at = &groups[i];
        mt_json_push(&bars, !at->busiest
                                ? json_null()
                                : json_pack("{s[ffff] si sI}", "parts", at->compute_ns / at->ranks,
                                            at->mpi_ns / at->ranks, at->wait_ns / at->ranks,
                                            at->other_ns / at->ranks, "busiest", at->busiest->rank,
                                            "most", (json_int_t)at->busiest->compute_ns));
    }
    return json_pack("{sI so}", "group", (json_int_t)size, "bars", bars);
}

static int64_t node_of(const mt_job *job, int32_t rank)
{
    const mt_job_rank *found = mt_job_find_rank(job, rank);
    return found ? found->node : MT_ABSENT;
}

static json_t *matrix(const mt_job *job, bool by_node)
{
    int64_t count = by_node ? (int64_t)job->nodes.count : job->info.ranks;
    int64_t size = mt_html_group_size(count);
    struct {
        int64_t messages, bytes;
    }(*sums)[MT_HTML_MAX_GROUPS] = calloc(MT_HTML_MAX_GROUPS, sizeof *sums);
    if (!sums)
        return NULL;
    MT_EACH (pair, &job->matrix) {
        int64_t from = by_node ? node_of(job, pair->sender) : pair->sender;
        int64_t to = by_node ? node_of(job, pair->receiver) : pair->receiver;
        if (from >= 0 && to >= 0 && from < count && to < count) {
            sums[from / size][to / size].messages += pair->messages;
            sums[from / size][to / size].bytes += pair->bytes;
        }
    }
    json_t *cells = json_array(), *names = json_array();
    for (int from = 0; from < MT_HTML_MAX_GROUPS; from++)
        for (int to = 0; to < MT_HTML_MAX_GROUPS; to++)
            if (sums[from][to].messages > 0)
                MT_JSON_PUSH(&cells, from, to, sums[from][to].messages, sums[from][to].bytes);
    free(sums);
    for (int64_t node = 0; by_node && node < count; node += size)
        mt_json_push(&names, mt_json_text(job->nodes.rows[node].name));
    return json_pack("{sI sI so so}", "count", (json_int_t)count, "group", (json_int_t)size,
                     "cells", cells, "names", names);
}

json_t *mt_html_charts(const mt_job *job)
{
    json_t *sizes = json_array();
    MT_EACH (size, &job->sizes) {
        MT_JSON_PUSH(&sizes, size->min_bytes, size->messages, size->bytes);
    }
    return json_pack("{so so so so}", "ranks", time_per_rank(job), "rankMatrix", matrix(job, false),
                     "nodeMatrix", matrix(job, true), "sizes", sizes);
}
