/* The part of a run that a user asks for, and how it is typed. */
#ifndef MT_MODEL_WINDOW_REQUEST_H
#define MT_MODEL_WINDOW_REQUEST_H

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

typedef struct {
    int32_t first, last;
} mt_rank_stretch;

/* Empty, it has every rank. free(set.rows) ends it. */
typedef MT_ARRAY(mt_rank_stretch) mt_rank_set;

/* Adds a list such as "0-3,8", "0..3 8" or "[0, 1]". */
mt_status mt_rank_set_add(mt_rank_set *set, const char *text);
bool mt_rank_set_has(const mt_rank_set *set, int32_t rank);

/* Fails if it names a rank that a world of that size lacks. */
mt_status mt_rank_set_check(const mt_rank_set *set, int32_t world_size);

/* A moment of job time: "1.5s", "250 ms", "2min30s", "1:02:30", or seconds alone as in tables. */
mt_status mt_parse_moment(const char *text, int64_t *ns);

/* Zero is the whole run. */
typedef struct {
    int64_t from_ns, to_ns; /* job time; a to_ns of 0 is the end */
    const char *region;     /* or NULL */
    mt_rank_set ranks;
} mt_window_request;

static inline bool mt_window_is_asked(const mt_window_request *request)
{
    return request->from_ns > 0 || request->to_ns > 0 || request->region ||
           request->ranks.count > 0;
}

#endif
