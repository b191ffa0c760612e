/* A buffer of a collective call, as blocks: one for each rank or neighbour. */
#ifndef MT_ADAPTER_RULES_LAYOUT_H
#define MT_ADAPTER_RULES_LAYOUT_H

#include "adapter/track/action.h"

/* Making one reads nothing, so ignored arguments may be passed. */
typedef struct {
    int64_t count;
    const void *counts; /* of `count_bytes` each, or all blocks have `count` */
    uint8_t count_bytes;
    bool has_types;
    MPI_Datatype type;
    const MPI_Datatype *types;
} mt_layout;

#define MT_EQUAL(each, of) ((mt_layout){.count = (each), .type = (of)})
#define MT_VARIED(each, of)                                                                        \
    ((mt_layout){.counts = (each), .count_bytes = sizeof *(each), .type = (of)})
#define MT_TYPED(each, of)                                                                         \
    ((mt_layout){.counts = (each), .count_bytes = sizeof *(each), .has_types = true, .types = (of)})

MT_INLINE int64_t mt_layout_count(mt_layout layout, int block)
{
    if (!layout.count_bytes)
        return layout.count;
    if (!layout.counts)
        return 0;
    return layout.count_bytes == sizeof(int) ? ((const int *)layout.counts)[block]
                                             : ((const MPI_Count *)layout.counts)[block];
}

static inline int64_t mt_layout_block_bytes(mt_action *action, mt_layout layout, int block)
{
    int64_t count = mt_layout_count(layout, block);
    if (count <= 0 || (layout.has_types && !layout.types))
        return 0;
    return mt_action_bytes(action, count, layout.has_types ? layout.types[block] : layout.type);
}

/* Of the first `blocks`, without those whose entry in `ranks`, if given, is MPI_PROC_NULL. */
static inline int64_t mt_layout_sum_bytes(mt_action *action, mt_layout layout, int blocks,
                                          const int *ranks)
{
    uint64_t sum = 0;
    for (int i = 0; i < blocks; i++)
        if (!ranks || ranks[i] != MPI_PROC_NULL)
            sum += layout.has_types ? mt_layout_block_bytes(action, layout, i)
                                    : mt_layout_count(layout, i);
    return layout.has_types ? (int64_t)sum : mt_action_bytes(action, (int64_t)sum, layout.type);
}

static inline int64_t mt_layout_bytes(mt_action *action, mt_layout layout, int blocks)
{
    if (!layout.count_bytes)
        return mt_action_bytes(action, mt_times(layout.count, blocks), layout.type);
    return mt_layout_sum_bytes(action, layout, blocks, NULL);
}

#endif
