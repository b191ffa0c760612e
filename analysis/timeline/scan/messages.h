/* Turns a rank's sends, receives and probes into the ends of messages. */
#ifndef MT_TIMELINE_SCAN_MESSAGES_H
#define MT_TIMELINE_SCAN_MESSAGES_H

#include "base/hash_map.h"
#include "timeline/match/message_end.h"
#include "timeline/scan/calls.h"

typedef struct {
    mt_channel key;
    struct mt_kept_end *end;
} mt_held_end;

typedef struct {
    mt_channel key;
    int64_t last_row; /* that gives a place back */
} mt_returned_place;

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    mt_calls *calls;
    mt_shuffle_writer *sends, *receives;

    MT_HASH_MAP(mt_held_end) held; /* ends that a later operation may change */
    size_t held_limit;
    bool knows_returns;
    MT_HASH_MAP(mt_returned_place) returns;
} mt_message_scan;

/* `order` is the operation's row. `comm` is NULL if it is not known, and so is `call`. */
mt_status mt_message_scan_take(mt_message_scan *scan, const mt_op_row *row, int64_t order,
                               const mt_comm_row *comm, const mt_timed_call *call);

/* Writes the ends that are still held, also after a failure. */
void mt_message_scan_close(mt_message_scan *scan);

#endif
