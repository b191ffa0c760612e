/* Turns shares of code into a bounded number of rows of whole nanoseconds. */
#ifndef MT_TIMELINE_CONTRAST_ROUNDING_H
#define MT_TIMELINE_CONTRAST_ROUNDING_H

#include "base/error.h"
#include "timeline/contrast/rows.h"

typedef struct {
    int64_t least_ns; /* that is worth a row */
    uint64_t draws;
    mt_status (*take)(void *context, int32_t frame, int32_t state, int64_t ns);
    void *context;
} mt_rounding;

/* Largest first, which the next function needs. */
void mt_code_shares_sort(mt_code_shares *shares);

/* Deals out the whole amount in proportion to the shares. All that are too small go to one of
 * them, drawn by its size, so that sums over many amounts stay right. */
mt_status mt_round_shares(mt_rounding *rounding, const mt_code_shares *shares, int64_t amount_ns);

#endif
