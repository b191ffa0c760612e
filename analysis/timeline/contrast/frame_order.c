#include "timeline/contrast/frame_order.h"

#include <stdlib.h>

/* Parents come before their children, so two loops do: one counts, and one deals out places. */
mt_status mt_frame_order_open(mt_frame_order *order, const mt_timeline_input *input)
{
    size_t count = input->frame_count;
    *order = (mt_frame_order){input, calloc(count + 1, sizeof *order->places)};
    if (!order->places)
        return mt_fail_memory();
    mt_frame_places *places = order->places + 1;
    for (size_t frame = count; frame-- > 0;)
        places[input->frame_parents[frame]].end += places[frame].end + 1;
    places[-1].end = 1;
    for (size_t frame = 0; frame < count; frame++) {
        mt_frame_places *parent = &places[input->frame_parents[frame]];
        int32_t below = places[frame].end;
        places[frame] = (mt_frame_places){parent->end, parent->end + 1};
        parent->end += below + 1;
    }
    return MT_OK;
}
