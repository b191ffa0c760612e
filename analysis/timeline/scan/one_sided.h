/* Follows a rank's passive-target epochs, and says which calls may have waited for a lock or for
 * their target. */
#ifndef MT_TIMELINE_SCAN_ONE_SIDED_H
#define MT_TIMELINE_SCAN_ONE_SIDED_H

#include "base/hash_map.h"
#include "timeline/scan/calls.h"

/* A rank's access to one target of a window. That to MT_PEER_ANY is the one to all. */
typedef struct {
    struct {
        uint32_t window;
        int32_t target;
    } key;
    bool is_open, is_exclusive;
    int64_t asked;             /* the start of the lock call, a moment */
    int64_t bytes;             /* since the last flush */
    bool is_listed;            /* among these, in the epoch of all targets: */
    MT_ARRAY(int32_t) targets; /* that were accessed since the last flush of all */
} mt_epoch;

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    mt_calls *calls;
    mt_shuffle_writer *accesses;

    MT_HASH_MAP(mt_epoch) epochs;
} mt_one_sided_scan;

mt_status mt_one_sided_scan_take(mt_one_sided_scan *scan, const mt_op_row *row,
                                 const mt_comm_row *window, const mt_timed_call *call);

/* Notes whether the rank spent time in epochs that its trace does not describe. */
void mt_one_sided_scan_close(mt_one_sided_scan *scan);

#endif
