#include "views/charts/sample_order.h"

#include "base/rows.h"

static mt_stack_sample_row *held(mt_sample_order *order, size_t place)
{
    return &order->held[(order->first + place) % MT_HELD_SAMPLES];
}

static int64_t end_of(const mt_stack_sample_row *sample)
{
    return mt_plus(sample->start_ns, sample->duration_ns);
}

/* The thread ran at the instant at which it was seen, so its waiting lies before that. */
static bool precedes(const mt_stack_sample_row *a, const mt_stack_sample_row *b)
{
    return end_of(a) != end_of(b) ? end_of(a) < end_of(b) : a->state == MT_DOING_PREEMPTED;
}

static void hold(mt_sample_order *order, const mt_stack_sample_row *sample)
{
    size_t place = order->count++;
    for (; place > 0 && precedes(sample, held(order, place - 1)); place--)
        *held(order, place) = *held(order, place - 1);
    *held(order, place) = *sample;
}

bool mt_sample_order_pass(mt_sample_order *order, const mt_stack_sample_row *sample,
                          mt_stack_sample_row *placed)
{
    if (sample && sample->state != MT_DOING_MPI && sample->duration_ns > 0)
        hold(order, sample);
    if (order->count < (sample ? MT_HELD_SAMPLES : 1))
        return false;
    *placed = *held(order, 0);
    for (size_t i = 1; i < order->count && end_of(held(order, i)) == end_of(held(order, 0)); i++)
        placed->start_ns = mt_minus(placed->start_ns, held(order, i)->duration_ns);
    if (order->has_begun)
        placed->start_ns = MAX(placed->start_ns, order->now_ns);
    order->has_begun = true;
    order->now_ns = end_of(placed);
    order->first++;
    order->count--;
    return true;
}
