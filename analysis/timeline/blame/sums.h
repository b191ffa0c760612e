/* Sums of waits by their origin, in bounded memory. */
#ifndef MT_TIMELINE_BLAME_SUMS_H
#define MT_TIMELINE_BLAME_SUMS_H

#include <sys/param.h>

#include "base/hash_map.h"
#include "timeline/blame/origin.h"
#include "timeline/ranks/ranks.h"

typedef struct {
    mt_origin origin;
    int32_t waiter; /* a rank, or a site of the job */
    int32_t kind;
} mt_wait_key;

typedef struct {
    mt_wait_key key;
    int64_t direct_ns, chained_ns;
} mt_wait_sum;

/* Zero is the empty one; mt_hash_free(&sums.rows) ends it. */
typedef struct {
    MT_HASH_MAP(mt_wait_sum) rows;
    size_t limit;
} mt_wait_sums;

/* When there are too many rows, the smaller half are first summed without their origin. NULL if
 * memory is short. */
mt_wait_sum *mt_wait_sums_begin(mt_wait_sums *sums, mt_wait_key key);

static inline mt_status mt_wait_sums_add(mt_wait_sums *sums, mt_wait_key key, bool is_chained,
                                         int64_t wait_ns)
{
    mt_wait_sum *row = mt_hash_find(&sums->rows, key);
    if (!row && !(row = mt_wait_sums_begin(sums, key)))
        return mt_fail_memory();
    int64_t *sum_ns = is_chained ? &row->chained_ns : &row->direct_ns;
    *sum_ns = MIN(*sum_ns + wait_ns, 4 * MT_MAX_NODE_NS);
    return MT_OK;
}

/* These fill in the result's waits, from sums by waiting rank, and its origins, from sums by site.
 */
mt_status mt_wait_sums_list_waits(const mt_wait_sums *sums, mt_timeline *result);
mt_status mt_wait_sums_list_origins(const mt_wait_sums *sums, const mt_ranks *ranks,
                                    mt_timeline *result);

#endif
