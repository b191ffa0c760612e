/* The world ranks of a group, as ranges. Equal groups share one copy, with a reference count. */
#ifndef MT_ADAPTER_TRACK_MEMBERS_H
#define MT_ADAPTER_TRACK_MEMBERS_H

#include "adapter/mpi_api.h"
#include "adapter/track/handle_map.h"

#pragma GCC visibility push(hidden)

typedef struct {
    mt_handle_node node;
    uint64_t digest; /* equal on all ranks */
    int32_t size, range_count;
    mt_range_row *ranges;
    int32_t *starts; /* the rank in the group at which each range begins */
    atomic_long references;
} mt_members;

/* Turns ranks of a group into world ranks. Most groups are one range, and then a copy of this
 * outlives its communicator without a reference. */
typedef struct {
    int32_t first, stride;
    mt_members *irregular;
} mt_rank_map;

bool mt_members_start(void);

/* Both give a reference, or NULL on failure. */
mt_members *mt_members_of_group(MPI_Group group);
mt_members *mt_members_of_world(int size);

/* Both accept NULL. */
mt_members *mt_members_hold(mt_members *members);
void mt_members_release(mt_members *members);

int32_t mt_members_world_rank(const mt_members *members, int rank);
mt_rank_map mt_members_ranks(mt_members *members);

MT_INLINE int32_t mt_ranks_world_rank(mt_rank_map ranks, int rank)
{
    if (MT_UNLIKELY(ranks.irregular))
        return mt_members_world_rank(ranks.irregular, rank);
    return ranks.first + rank * ranks.stride;
}

MT_INLINE void mt_ranks_hold(mt_rank_map ranks)
{
    if (MT_UNLIKELY(ranks.irregular))
        mt_members_hold(ranks.irregular);
}

MT_INLINE void mt_ranks_release(mt_rank_map ranks)
{
    if (MT_UNLIKELY(ranks.irregular))
        mt_members_release(ranks.irregular);
}

#pragma GCC visibility pop

#endif
