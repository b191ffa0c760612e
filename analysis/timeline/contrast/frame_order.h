/* The job's frames in an order in which each is followed by all those below it. */
#ifndef MT_TIMELINE_CONTRAST_FRAME_ORDER_H
#define MT_TIMELINE_CONTRAST_FRAME_ORDER_H

#include "timeline/ranks/input.h"

typedef struct {
    int32_t place, end; /* its own, and the first after those below it */
} mt_frame_places;

/* Zero is the one that was never opened; free(order.places) ends it. */
typedef struct {
    const mt_timeline_input *input;
    mt_frame_places *places; /* by frame + 1: MT_NO_FRAME is the root of all */
} mt_frame_order;

mt_status mt_frame_order_open(mt_frame_order *order, const mt_timeline_input *input);

static inline int32_t mt_frame_place(const mt_frame_order *order, int32_t frame)
{
    return order->places[frame + 1].place;
}

/* Whether `inner` is that frame or lies below it. */
static inline bool mt_frame_holds(const mt_frame_order *order, int32_t frame, int32_t inner)
{
    int32_t place = mt_frame_place(order, inner);
    return place >= order->places[frame + 1].place && place < order->places[frame + 1].end;
}

/* -1 for MT_NO_FRAME. */
static inline int32_t mt_frame_routine_row(const mt_timeline_input *input, int32_t frame)
{
    return frame < 0 ? -1 : input->frame_routines[frame];
}

#endif
