/* How --max-size is shared out. The timeline's start takes a third of what these leave, and its
 * excerpts the rest. */
#ifndef MT_RUNTIME_SPOOL_SHARES_H
#define MT_RUNTIME_SPOOL_SHARES_H

#include <sys/param.h>

#include "runtime/state.h"
#include "trace/spool/excerpt.h"

/* From this size on, blocks and the tree of calls are as large as they get. */
enum { MT_AMPLE_SIZE = 16 << 20, MT_LEAST_SHARE = 16 };

/* An amount that suits an ample size, reduced to suit this one. */
static inline uint64_t mt_share_of(uint64_t ample)
{
    uint64_t size = (uint64_t)MIN(mt_settings.max_bytes, MT_AMPLE_SIZE);
    return MAX(ample * size / MT_AMPLE_SIZE, ample / MT_LEAST_SHARE);
}

static inline size_t mt_share_block_words(void)
{
    return mt_share_of(MT_SLOT_WORDS);
}

static inline uint32_t mt_share_channels(void)
{
    return (uint32_t)MAX(mt_share_of(MT_MAX_CHANNELS), MT_MAX_CHANNELS / 8);
}

/* Each of the two areas for totals, which hold those of a full tree of calls. */
static inline uint64_t mt_share_totals_bytes(void)
{
    return mt_share_of(3 << 19) / 8 * 8;
}

/* The same, until the cut. A small size cannot afford to leave a first pair behind. */
static inline uint64_t mt_share_first_totals_bytes(void)
{
    return mt_share_totals_bytes() <= 192 << 10 ? mt_share_totals_bytes() : 32 << 10;
}

/* For the definitions, slots and further totals that come when the excerpts have their room. */
static inline uint64_t mt_share_spare_bytes(void)
{
    return MAX(mt_share_of(2 << 20) - (64 << 10), (uint64_t)mt_settings.max_bytes / 16);
}

#endif
