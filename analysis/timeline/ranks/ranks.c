#include "timeline/ranks/ranks.h"

#include <string.h>
#include <sys/stat.h>

#include "base/rows.h"
#include "timeline/engine/partition.h"

enum { FILE_COST_BYTES = 32 << 10 }; /* opening a file takes about as long as reading this much */

/* The plan is this, a planned_rank for each rank, the scratch directory and the ranks' paths. A
 * text that is not there is empty. */
typedef struct {
    int32_t rank_count, node_count;
    int64_t wants_messages;
} plan_head;

typedef struct {
    int64_t node, weight;
} planned_rank;

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static mt_status write_plan(const mt_timeline_input *input, bool weighs, mt_bytes *plan)
{
    if (input->rank_count < 1 || input->node_count < 1)
        return mt_fail(MT_ERR_INVALID, "there is no rank to merge");
    plan->size = sizeof(plan_head) + strlen(or_empty(input->scratch_directory)) + 1;
    for (int32_t rank = 0; rank < input->rank_count; rank++)
        plan->size += sizeof(planned_rank) + strlen(or_empty(input->ranks[rank].path)) + 1;
    plan_head *head = plan->data = malloc(plan->size);
    if (!head)
        return mt_fail_memory();
    *head = (plan_head){input->rank_count, input->node_count, input->job_file != NULL};
    planned_rank *planned = (planned_rank *)(head + 1);
    char *text = stpcpy((char *)(planned + input->rank_count), or_empty(input->scratch_directory));
    for (int32_t rank = 0; rank < input->rank_count; rank++) {
        const mt_timeline_rank *given = &input->ranks[rank];
        struct stat file = {0};
        if (given->path && (given->node < 0 || given->node >= input->node_count))
            return mt_fail(MT_ERR_INVALID, "rank %d is on no known node", rank);
        if (weighs && given->path && stat(given->path, &file) != 0)
            file.st_size = 0; /* reading it will say why */
        planned[rank] =
            (planned_rank){given->path ? given->node : 0, file.st_size + FILE_COST_BYTES};
        text = stpcpy(text + 1, or_empty(given->path));
    }
    return MT_OK;
}

static mt_status read_plan(mt_ranks *ranks, int32_t processes)
{
    const plan_head *head = ranks->plan.data;
    const planned_rank *planned = (const planned_rank *)(head + 1);
    const char *text = (const char *)(planned + head->rank_count);
    size_t count = (size_t)head->rank_count;
    ranks->count = head->rank_count;
    ranks->node_count = head->node_count;
    ranks->wants_messages = head->wants_messages;
    ranks->scratch_directory = *text ? text : NULL;
    ranks->facts = calloc(count, sizeof *ranks->facts);
    ranks->paths = calloc(count, sizeof *ranks->paths);
    ranks->firsts = calloc((size_t)processes + 1, sizeof *ranks->firsts);
    int64_t *weights = calloc(count, sizeof *weights);
    if (!ranks->facts || !ranks->paths || !ranks->firsts || !weights) {
        free(weights);
        return mt_fail_memory();
    }
    for (size_t rank = 0; rank < count; rank++) {
        text += strlen(text) + 1;
        ranks->paths[rank] = *text ? text : NULL;
        ranks->facts[rank].node = (int32_t)planned[rank].node;
        weights[rank] = planned[rank].weight;
    }
    mt_partition_divide(0, ranks->count, weights, processes, ranks->firsts);
    free(weights);
    return MT_OK;
}

mt_status mt_ranks_open(mt_ranks *ranks, const mt_team *team, const mt_timeline_input *input)
{
    bool is_root = team->process == 0;
    MT_TRY(mt_team_agree(team,
                         is_root ? write_plan(input, team->processes > 1, &ranks->plan) : MT_OK));
    MT_TRY(mt_maps_share(&ranks->maps, team, input));
    ranks->input = &ranks->maps.input;
    ranks->given = ranks->input->ranks;
    MT_TRY(mt_team_broadcast(team, &ranks->plan));
    return mt_team_agree(team, read_plan(ranks, team->processes));
}

void mt_ranks_close(mt_ranks *ranks)
{
    mt_maps_free(&ranks->maps);
    free(ranks->kept.parts.rows);
    free(ranks->plan.data);
    free(ranks->facts);
    free(ranks->paths);
    free(ranks->firsts);
}

static int compare_with_range(const void *time_ns, const void *range)
{
    const mt_time_range *within = range;
    return *(const int64_t *)time_ns < within->start_ns
               ? -1
               : *(const int64_t *)time_ns > within->end_ns;
}

bool mt_rank_has_selected(const mt_ranks *ranks, int32_t rank, int64_t node_ns)
{
    const mt_timeline_rank *given = &ranks->given[rank];
    return given->selected_count && bsearch(&node_ns, given->selected, given->selected_count,
                                            sizeof *given->selected, compare_with_range);
}

int32_t mt_ranks_last_active(const mt_ranks *ranks)
{
    int32_t last = -1;
    for (int32_t rank = 0; rank < ranks->count; rank++)
        if (ranks->facts[rank].has_clock && (last < 0 || mt_rank_active_until_ns(ranks, rank) >
                                                             mt_rank_active_until_ns(ranks, last)))
            last = rank;
    return MAX(last, 0);
}
