/* Past the cut a rank folds every block into its totals, and keeps copies of some, each in an area
 * that a later one may take. Messages are paired by their places in their channels, so a copy also
 * says how many places the slot's folded blocks had taken before it.
 *
 * A MT_CHUNK_EXCERPT is a mt_excerpt_head, its channels, and then a block. */
#ifndef MT_TRACE_SPOOL_EXCERPT_H
#define MT_TRACE_SPOOL_EXCERPT_H

#include "trace/spool/format.h"

/* Of a slot. Where an excerpt has as many as MT_CHUNK_THINNING allows, others were not counted. */
enum { MT_MAX_CHANNELS = 2048 };

typedef struct {
    uint32_t comm;
    int32_t peer, tag;
    uint16_t kind, flags;
} mt_channel_key;

typedef struct {
    mt_channel_key key;
    int64_t places;
} mt_channel;

typedef struct {
    uint64_t number; /* as the block's */
    uint32_t slot, channels;
} mt_excerpt_head;

enum {
    MT_MAX_EXCERPT_BYTES =
        sizeof(mt_excerpt_head) + MT_MAX_CHANNELS * sizeof(mt_channel) + MT_SLOT_BYTES
};

static inline mt_channel_key mt_channel_of(const mt_op *op)
{
    return (mt_channel_key){op->comm, op->peer, op->tag, op->kind, op->flags & MT_OP_PARTITIONED};
}

/* How many places of its channel a record takes. A wildcard's channel shows only at its end. */
static inline int64_t mt_channel_places(mt_record_type type, const mt_op *op)
{
    bool is_cancelled = op->flags & MT_OP_CANCELLED;
    if ((op->kind != MT_OP_SEND && op->kind != MT_OP_RECEIVE) || op->peer < 0)
        return 0;
    if (type == MT_RECORD_DONE)
        return op->flags & MT_OP_PAUSED ? op->sequence : !is_cancelled;
    if (op->flags & MT_OP_WILDCARD)
        return type == MT_RECORD_COMPLETE && !is_cancelled;
    return type == MT_RECORD_POST ? 1 : -(int64_t)is_cancelled;
}

#endif
