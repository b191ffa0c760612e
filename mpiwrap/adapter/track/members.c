#include "adapter/track/members.h"

#include <stdlib.h>
#include <string.h>

#include "adapter/track/world.h"

static mt_handle_map by_digest = MT_HANDLE_MAP(mt_members);

bool mt_members_start(void)
{
    return mt_handle_map_start(&by_digest);
}

/* `ranges` has room for a range per rank. Returns how many it took. */
static int32_t find_ranges(const int *world_ranks, int size, mt_range_row *ranges)
{
    int32_t count = 0;
    for (int i = 0; i < size; i++) {
        int32_t rank = world_ranks[i] == MPI_UNDEFINED ? MT_PEER_FOREIGN : world_ranks[i];
        mt_range_row *last = count ? &ranges[count - 1] : NULL;
        if (last && last->count == 1 && last->first >= 0 && rank >= 0)
            last->stride = rank - last->first;
        if (last && (last->first < 0) == (rank < 0) &&
            rank == last->first + (int64_t)last->count * last->stride)
            last->count++;
        else
            ranges[count++] = (mt_range_row){rank, 1, rank >= 0};
    }
    return count;
}

static mt_members *add_members(uint64_t digest, const mt_range_row *ranges, int32_t count)
{
    mt_range_row *copy = malloc(count * (sizeof *copy + sizeof(int32_t)));
    mt_members *members = copy ? mt_handle_map_new(&by_digest) : NULL;
    if (!members) {
        free(copy);
        return NULL;
    }
    members->digest = digest;
    members->ranges = memcpy(copy, ranges, count * sizeof *copy);
    members->range_count = count;
    members->starts = (int32_t *)(copy + count);
    members->size = 0;
    members->references = 0;
    for (int32_t i = 0; i < count; i++) {
        members->starts[i] = members->size;
        members->size += ranges[i].count;
    }
    mt_handle_map_insert(&by_digest, &members->node, digest);
    return members;
}

static mt_members *share(const mt_range_row *ranges, int32_t count)
{
    uint64_t digest = mt_spool_checksum(ranges, count * sizeof *ranges);
    pthread_mutex_lock(&by_digest.lock);
    mt_members *members = mt_handle_map_peek(&by_digest, digest);
    members = mt_members_hold(members ? members : add_members(digest, ranges, count));
    pthread_mutex_unlock(&by_digest.lock);
    return members;
}

/* `ranks` has room for twice the group. */
static bool translate(MPI_Group group, int size, int *ranks)
{
    MPI_Group world;
    if (!mt_world_group(&world))
        return false;
    for (int i = 0; i < size; i++)
        ranks[size + i] = i;
    int result = PMPI_Group_translate_ranks(group, size, ranks + size, world, ranks);
    PMPI_Group_free(&world);
    return result == MPI_SUCCESS;
}

mt_members *mt_members_of_group(MPI_Group group)
{
    int size;
    if (PMPI_Group_size(group, &size) != MPI_SUCCESS || size < 1)
        return NULL;
    int *ranks = calloc(size, 2 * sizeof *ranks);
    mt_range_row *ranges = calloc(size, sizeof *ranges);
    mt_members *members = NULL;
    if (ranks && ranges && translate(group, size, ranks))
        members = share(ranges, find_ranges(ranks, size, ranges));
    free(ranks);
    free(ranges);
    return members;
}

mt_members *mt_members_of_world(int size)
{
    return share(&(mt_range_row){0, size, 1}, 1);
}

mt_members *mt_members_hold(mt_members *members)
{
    if (members)
        members->references++;
    return members;
}

void mt_members_release(mt_members *members)
{
    if (!members)
        return;
    long references = members->references;
    while (references > 1)
        if (atomic_compare_exchange_weak(&members->references, &references, references - 1))
            return;
    /* The last reference goes under the lock, where share() may add another. */
    pthread_mutex_lock(&by_digest.lock);
    if (--members->references == 0) {
        free(members->ranges);
        mt_handle_map_remove(&by_digest, &members->node);
    }
    pthread_mutex_unlock(&by_digest.lock);
}

int32_t mt_members_world_rank(const mt_members *members, int rank)
{
    int32_t low = 0;
    for (int32_t left = members->range_count; left > 1; left -= left / 2)
        low += members->starts[low + left / 2] <= rank ? left / 2 : 0;
    return members->ranges[low].first + (rank - members->starts[low]) * members->ranges[low].stride;
}

mt_rank_map mt_members_ranks(mt_members *members)
{
    if (members->range_count > 1)
        return (mt_rank_map){.irregular = members};
    return (mt_rank_map){members->ranges[0].first, members->ranges[0].stride, NULL};
}
