/* Which folded blocks a rank keeps within its size: the latest, those before a hang, and those that
 * follow evenly spaced moments of the real-time clock. All ranks choose the same moments, without
 * a message, so the shorter stretch of one lies within the longer of another. The spool is locked
 * for all of these. */
#ifndef MT_RUNTIME_SPOOL_EXCERPTS_H
#define MT_RUNTIME_SPOOL_EXCERPTS_H

#include "base/hash_map.h"
#include "runtime/spool/shares.h"

/* A slot's part. Zero is the start. */
typedef struct {
    MT_HASH_MAP(mt_channel) channels;
    int64_t end_epoch_ns; /* of its latest block */
    size_t newest;        /* its latest excerpt, plus one */
    bool holds_samples;
} mt_excerpt_source;

/* At the cut. */
void mt_excerpts_start(void);
bool mt_excerpts_are_on(void);

/* Whether the timeline goes on, and the spool is not yet near its size. */
bool mt_excerpts_have_room(void);

/* Before a block is folded. */
void mt_excerpts_offer(mt_excerpt_source *source, const mt_block_head *block, size_t words);

/* While it is folded. */
static inline void mt_excerpts_count(mt_excerpt_source *source, mt_record_type type,
                                     const mt_op *op)
{
    int64_t places = mt_channel_places(type, op);
    if (!places)
        return;
    mt_channel *channel = source->channels.count < mt_share_channels()
                              ? mt_hash_at(&source->channels, mt_channel_of(op))
                              : mt_hash_find(&source->channels, mt_channel_of(op));
    if (channel)
        channel->places += places;
}

#endif
