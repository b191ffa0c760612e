/* What every process must know before the merge starts, and what they tell each other on the way.
 */
#include <string.h>
#include <sys/stat.h>

#include "timeline/merge.h"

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

void mt_merge_divide(int32_t first_rank, int32_t end_rank, const int64_t *weights, int32_t parts,
                     int32_t *first_ranks)
{
    double total = 0, passed = 0;
    for (int32_t rank = first_rank; rank < end_rank; rank++)
        total += (double)weights[rank];
    int32_t rank = first_rank;
    for (int32_t part = 0; part < parts; part++) {
        while (rank < end_rank && passed + (double)weights[rank] / 2 < total * part / parts)
            passed += (double)weights[rank++];
        first_ranks[part] = rank;
    }
    first_ranks[parts] = end_rank;
}

static mt_status read_plan(mt_merge *merge)
{
    const plan_head *head = merge->plan.data;
    const planned_rank *planned = (const planned_rank *)(head + 1);
    const char *text = (const char *)(planned + head->rank_count);
    size_t ranks = (size_t)head->rank_count;
    int32_t processes = merge->team->processes;
    merge->rank_count = head->rank_count;
    merge->node_count = head->node_count;
    merge->wants_messages = head->wants_messages;
    merge->scratch.directory = *text ? text : NULL;
    merge->ranks = calloc(ranks, sizeof *merge->ranks);
    merge->paths = calloc(ranks, sizeof *merge->paths);
    merge->weights = calloc(ranks, sizeof *merge->weights);
    merge->owners = calloc(MAX(ranks, MT_STAY_BUCKETS), sizeof *merge->owners);
    merge->first_ranks = calloc((size_t)processes + 1, sizeof *merge->first_ranks);
    if (!merge->ranks || !merge->paths || !merge->weights || !merge->owners ||
        !merge->first_ranks || !mt_array_at(&merge->result->clocks, (size_t)head->node_count - 1))
        return mt_fail_memory();
    for (size_t rank = 0; rank < ranks; rank++) {
        text += strlen(text) + 1;
        merge->paths[rank] = *text ? text : NULL;
        merge->ranks[rank].node = (int32_t)planned[rank].node;
        merge->weights[rank] = planned[rank].weight;
    }
    mt_merge_divide(0, merge->rank_count, merge->weights, processes, merge->first_ranks);
    return MT_OK;
}

mt_status mt_merge_plan(mt_merge *merge)
{
    const mt_team *team = merge->team;
    mt_status status = MT_OK;
    if (team->process == 0)
        status = write_plan(merge->input, team->processes > 1, &merge->plan);
    MT_TRY(mt_team_agree(team, status));
    MT_TRY(mt_team_broadcast(team, &merge->plan));
    return mt_team_agree(team, read_plan(merge));
}

mt_status mt_merge_deliver(mt_merge *merge, mt_mail_kind kind, const int32_t *first_addresses)
{
    for (int32_t p = 0; p < merge->team->processes; p++)
        for (int32_t address = first_addresses[p]; address < first_addresses[p + 1]; address++)
            merge->owners[address] = p;
    return mt_mail_deliver(&merge->mail[kind], merge->team, merge->owners);
}

mt_status mt_merge_deliver_to(mt_merge *merge, mt_mail_kind kind, int32_t process)
{
    for (int32_t address = 0; address < merge->mail[kind].addresses; address++)
        merge->owners[address] = process;
    return mt_mail_deliver(&merge->mail[kind], merge->team, merge->owners);
}

mt_status mt_merge_copy_from_root(const mt_merge *merge, void *data, size_t size)
{
    mt_bytes bytes = {data, size};
    MT_TRY(mt_team_broadcast(merge->team, &bytes));
    if (merge->team->process != 0) {
        memcpy(data, bytes.data, size);
        free(bytes.data);
    }
    return MT_OK;
}

static mt_status write_facts(void *context, int64_t process, mt_bytes *bytes)
{
    const mt_merge *merge = context;
    const int32_t *first_rank = &merge->first_ranks[process];
    bytes->size = (size_t)(first_rank[1] - first_rank[0]) * sizeof *merge->ranks;
    if (!(bytes->data = malloc(bytes->size + 1)))
        return mt_fail_memory();
    memcpy(bytes->data, merge->ranks + *first_rank, bytes->size);
    return MT_OK;
}

static mt_status read_facts(void *context, int64_t process, mt_bytes bytes)
{
    const mt_merge *merge = context;
    if (bytes.size)
        memcpy(merge->ranks + merge->first_ranks[process], bytes.data, bytes.size);
    return MT_OK;
}

mt_status mt_merge_share_facts(mt_merge *merge)
{
    if (merge->team->processes == 1)
        return MT_OK;
    MT_TRY(mt_team_map(merge->team, NULL, merge->team->processes, write_facts, read_facts, merge));
    return mt_merge_copy_from_root(merge, merge->ranks,
                                   (size_t)merge->rank_count * sizeof *merge->ranks);
}
