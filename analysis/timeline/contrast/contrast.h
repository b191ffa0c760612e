/* Says in which code one set of samples spent more time than another. The times that the two sets
 * cover are known, and only their make-up is sampled. So differences are summed with their signs,
 * and a part of the code is named only if its own stands out from the sampling's noise. */
#ifndef MT_TIMELINE_CONTRAST_CONTRAST_H
#define MT_TIMELINE_CONTRAST_CONTRAST_H

#include "base/hash_map.h"
#include "timeline/contrast/frame_order.h"
#include "timeline/contrast/rows.h"

typedef struct {
    mt_contrast_key key;
    double ns[MT_SIDE_COUNT], squares[MT_SIDE_COUNT]; /* the samples' weights, and their variance */
} mt_contrast_sum;

/* Zero is the empty one. Add to it, list it, and then ask. */
typedef struct {
    MT_HASH_MAP(mt_contrast_sum) sums;
    MT_ARRAY(mt_contrast_row) rows; /* by contrast, state and place */
} mt_contrasts;

static inline mt_status mt_contrasts_add(mt_contrasts *all, mt_contrast_key key, int side,
                                         double ns, double variance)
{
    mt_contrast_sum *sum = mt_hash_at(&all->sums, key);
    if (!sum)
        return mt_fail_memory();
    sum->ns[side] += ns;
    sum->squares[side] += variance;
    return MT_OK;
}

/* Moves the sums to the rows. */
mt_status mt_contrasts_list(mt_contrasts *all, const mt_frame_order *order);
void mt_contrasts_free(mt_contrasts *all);

mt_contrast_rows mt_contrasts_find(const mt_contrasts *all, int32_t contrast);

/* The weight of one side's samples. */
double mt_contrast_sampled_ns(mt_contrast_rows rows, int side);

/* Whether there are enough samples to show the difference of the times that the sides cover. */
bool mt_contrast_can_explain(mt_contrast_rows rows, const double covered_ns[MT_SIDE_COUNT]);

/* Appends shares that add up to that difference: one of `state` without a frame, if there are no
 * samples. Changes the rows. */
mt_status mt_contrast_explain(mt_contrast_rows rows, const mt_frame_order *order,
                              const double covered_ns[MT_SIDE_COUNT], int32_t state,
                              mt_code_shares *shares);

#endif
