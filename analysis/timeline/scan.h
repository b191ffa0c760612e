/* Reading one rank's file. scan_calls.c streams its calls into spans and keeps the latest in a
 * window; scan_ops.c joins its operations to them; scan.c opens the file and drives both. */
#ifndef MT_TIMELINE_SCAN_H
#define MT_TIMELINE_SCAN_H

#include "timeline/merge.h"
#include "timeline/regions.h"
#include "trace/rank_file.h"

enum { MT_SCAN_BATCH_ROWS = 256, MT_SCAN_WINDOW_ROWS = 4096 };

/* What a site's function is, beyond what its operations say. */
enum {
    MT_SITE_AWAITS = 1 << 0,  /* Wait, Test or a probe: it can end a loop of polls */
    MT_SITE_MATCHES = 1 << 1, /* a matched probe, which waits for the message that it posts for */
    MT_SITE_ORDERS = 1 << 2,  /* a collective whose data certainly flows between all its members */
    MT_SITE_ASKS =
        1 << 3, /* a local question, such as the time: it is part of the compute stretch */
};

typedef struct {
    int64_t start, end; /* moments */
    int64_t compute_ns, blocked_ns;
    int32_t site, thread;
    bool has_span;
} mt_timed_call;

typedef struct {
    int64_t end_ns; /* of its last call */
    bool polled;    /* that was a fruitless poll, the last of these: */
    int64_t polls_start_ns, polls_end_ns, polls_busy_ns;
} mt_scan_thread;

typedef struct {
    mt_merge *merge;
    mt_desk *desk;
    int32_t rank;
    mt_rank_facts *facts;
    mt_file *file;
    mt_profile profile;
    uint8_t *site_traits;
    mt_scan_thread *threads;
    bool is_threaded;
    mt_region_finder *regions;

    mt_reader *calls;
    bool calls_ended;
    int64_t call_count; /* read so far */
    int64_t last_start_ns, last_moment;
    int64_t busy_until_ns; /* the latest end of a call */
    mt_timed_call *window; /* call i is at i % MT_SCAN_WINDOW_ROWS */

    int64_t op_count;
    const mt_comm_row *comm; /* the one last looked up */
    mt_heap unfinished;      /* operations, by the call that ends them */
    mt_ledger held;          /* by channel: operations that a later one may change */
    size_t held_limit;
} mt_scan;

/* Reads a batch more of calls. */
mt_status mt_scan_calls(mt_scan *scan);

/* Ends the rank's timeline. */
void mt_scan_close_calls(mt_scan *scan);

/* Reads all operations, and with them all calls. */
mt_status mt_scan_operations(mt_scan *scan);

/* Posts the operations that have not ended, also after a failure. */
void mt_scan_close_operations(mt_scan *scan);

#endif
