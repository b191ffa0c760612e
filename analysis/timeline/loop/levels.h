/* Finds the rhythms in a rank's calls: the solver's iterations, the steps, the checkpoints. Each is
 * a number of times that some symbols come, evenly and over much of the run. Evenness is judged in
 * calls, not in time, so no slow step and no noise can hide a loop. */
#ifndef MT_TIMELINE_LOOP_LEVELS_H
#define MT_TIMELINE_LOOP_LEVELS_H

#include "timeline/loop/symbols.h"

enum { MT_MAX_LEVELS = 16, MT_FEWEST_STEPS = 4 };

typedef struct {
    int64_t count;
    mt_symbol marker; /* of those that come so often, the one that ends a pass */
    int32_t site;     /* its */
    int64_t first_call, last_call;
    int64_t site_count;      /* of all calls from the site */
    int64_t earlier_loop_ns; /* the longest that was over before this one began */
    int64_t other_counts[8]; /* of calls that most passes make and some skip; then zeros */
    const int64_t *calls;    /* if not every marker ends a pass: the calls that do */
} mt_level;

/* From the most frequent on. */
typedef struct {
    mt_level rows[MT_MAX_LEVELS];
    size_t count;
} mt_levels;

/* Reads to the end. `run_ns` is the time that the calls are spread over. */
mt_status mt_find_levels(mt_symbol_reader *reader, int64_t run_ns, mt_levels *levels);

#endif
