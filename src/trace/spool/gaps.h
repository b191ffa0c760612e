/* Packs a thinned timeline. Where any slot lacks a block, no thread has a timeline, and rows like
 * those of a pause hold the places of the messages that are left out. */
#ifndef MT_TRACE_SPOOL_GAPS_H
#define MT_TRACE_SPOOL_GAPS_H

#include "trace/spool/operations.h"
#include "trace/spool/walk.h"

typedef struct {
    mt_channel_key key;
    int64_t seen; /* places that the lane has taken past the cut */
    int64_t owed; /* those of them that no row holds yet */
} mt_gap_channel;

typedef struct {
    MT_HASH_MAP(mt_gap_channel) channels;
    uint64_t end; /* of its latest call, or its latest mark of time */
    bool is_in_gap;
    bool is_partial; /* blocks were left out, and channels that it lacks may have been in them */
} mt_gap_lane;

/* Start with the first two, and zeros. */
typedef struct {
    mt_walk *walk;
    mt_operations *operations;
    MT_ARRAY(mt_gap_lane) lanes;
    size_t lanes_in_gap;
    uint64_t start; /* of the present gap */
} mt_gap_filter;

/* In place of mt_walk_take. *is_kept says whether it gave a record for the timeline. */
mt_status mt_gap_filter_take(mt_gap_filter *filter, mt_record_type type, mt_record *record,
                             bool *is_kept);

/* Give it the status so far. */
mt_status mt_gap_filter_end(mt_gap_filter *filter, mt_status status);

#endif
