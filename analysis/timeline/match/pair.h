/* What follows when a send and a receive have met: a row for the table of messages, what the two
 * calls depend on, and a bound on their nodes' clocks. */
#ifndef MT_TIMELINE_MATCH_PAIR_H
#define MT_TIMELINE_MATCH_PAIR_H

#include "timeline/clocks/constraints.h"
#include "timeline/engine/shuffle_writer.h"
#include "timeline/match/message_end.h"
#include "timeline/ranks/ranks.h"

/* A paired message, in the order of its receive, addressed to the receiver. */
typedef struct {
    int64_t order;
    int64_t comm;
    int32_t sender;
    uint32_t send_thread; /* with MT_PAIR_AMBIGUOUS added if it is */
    int32_t tag;
    uint32_t receive_thread;
    int64_t bytes;
    int64_t send_ns, receive_ns;
} mt_message_pair;
#define MT_PAIR_AMBIGUOUS (UINT32_C(1) << 31)

/* Of the messages to one receiver. */
typedef struct {
    int64_t matched, ambiguous;
    int64_t unmatched_sends, unmatched_receives, unseen_sends, unseen_receives;
    int64_t pairs; /* rows of the table of messages */
} mt_message_counts;

typedef struct {
    const mt_rank_facts *facts; /* of all ranks */
    int32_t receiver;
    mt_message_counts *counts;
    mt_shuffle_writer *dependencies, *pairs;
    mt_constraints *constraints;
} mt_pairing;

/* For two ends that were both recorded. */
mt_status mt_pair_message(const mt_pairing *pairing, int32_t sender, const mt_message_end *send,
                          const mt_message_end *receive);
mt_status mt_pair_probe(const mt_pairing *pairing, int32_t sender, const mt_message_end *send,
                        const mt_message_end *probe);

#endif
