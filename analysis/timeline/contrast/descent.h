/* Hands a difference down: to the states, and in each from callers to what they call. Deciding from
 * the top sums the samples of a whole subtree before any is judged, so a caller stands out even
 * where none of its lines would. */
#ifndef MT_TIMELINE_CONTRAST_DESCENT_H
#define MT_TIMELINE_CONTRAST_DESCENT_H

#include "timeline/contrast/frame_order.h"
#include "timeline/contrast/rows.h"

/* Appends shares that add up to the amount. Some row must have time on the side with more. */
mt_status mt_descend(mt_contrast_rows rows, const mt_frame_order *order, double amount_ns,
                     mt_code_shares *shares);

#endif
