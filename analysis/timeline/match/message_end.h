/* What the scan tells the matching. */
#ifndef MT_TIMELINE_MATCH_MESSAGE_END_H
#define MT_TIMELINE_MATCH_MESSAGE_END_H

#include <stdint.h>

enum { MT_END_PROBE = 1 << 15 }; /* beside the MT_OP_ flags */

/* One end of a message, in posting order, addressed to the receiver. */
typedef struct {
    int64_t order;
    int64_t comm;
    int32_t peer, flags;
    int32_t tag, thread;
    int64_t posted, compute_ns; /* the start of the posting call, or MT_NO_MOMENT */
    int64_t completed;          /* the end of the completing call, or MT_NO_MOMENT */
    int64_t blocked_ns;         /* the length of that call, and of the polls before it */
    int64_t overlap_ns;         /* compute between the two calls' starts */
    int64_t bytes;              /* if paused: how many places it holds */
} mt_message_end;

/* The key of a hash map. */
typedef struct {
    int64_t comm;
    int32_t peer, tag;
    int64_t variety; /* flags that keep apart what would else share a channel */
} mt_channel;

#endif
