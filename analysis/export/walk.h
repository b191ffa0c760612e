/* A rank's part of the selection as events, thread by thread: in time order, with slices properly
 * nested and cut to the selection's stretch. Times are shifted by MT_EXPORT_SHIFT_NS. */
#ifndef MT_EXPORT_WALK_H
#define MT_EXPORT_WALK_H

#include "export/steps.h"

/* A call, a run of fruitless polls, or a visit to a region. */
typedef struct {
    const char *name; /* of the function or region */
    bool is_region, unfinished;
    int32_t site;             /* the job's row, or MT_ABSENT */
    int64_t polls, inside_ns; /* of a run of polls */
    /* The sink's, 0 at first. The rank's slices share it if they are alike in name and site, and
     * in being polls or not. */
    uint64_t *memo;
} mt_slice;

typedef struct {
    mt_status (*begin_thread)(void *context, int32_t thread);
    mt_status (*enter)(void *context, uint64_t time_ns, const mt_slice *slice);
    mt_status (*leave)(void *context, uint64_t time_ns, const mt_slice *slice);
    /* The memo is the sink's, 0 at first, and shared by the thread's readings of that event. */
    mt_status (*sample)(void *context, uint64_t time_ns, const mt_event_row *event, int64_t value,
                        uint64_t *memo);
    /* Inside the calls that post and complete an operation. Both may be NULL. */
    mt_status (*post)(void *context, uint64_t time_ns, const mt_operation *operation);
    mt_status (*complete)(void *context, uint64_t time_ns, const mt_operation *operation);
    /* Where the rank's timeline stops or goes on, among the events of thread 0. */
    mt_status (*gap_edge)(void *context, uint64_t time_ns, bool stops);
} mt_sink;

/* `order` lists all the threads, or is NULL for that of their rows. */
mt_status mt_export_walk(const mt_export_rank *source, const int32_t *order, const mt_sink *sink,
                         void *context);

#endif
