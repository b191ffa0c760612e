/* Lays one thread's samples end to end. As recorded they are only roughly in order, and those that
 * were seen at one instant, such as a stack's running and its waiting for a core, all end there. */
#ifndef MT_VIEWS_CHARTS_SAMPLE_ORDER_H
#define MT_VIEWS_CHARTS_SAMPLE_ORDER_H

#include <stdbool.h>
#include <stddef.h>

#include "trace/code.h"

enum { MT_HELD_SAMPLES = 128 };

/* Zero is the empty one. */
typedef struct {
    mt_stack_sample_row held[MT_HELD_SAMPLES]; /* a ring, by their ends */
    size_t first, count;
    bool has_begun;
    int64_t now_ns;
} mt_sample_order;

/* Takes a sample, or NULL after the last. True if it has given one back, with its duration kept and
 * its start at or after the end of the one before. Those of the state MPI, which have no stack and
 * no place in time, are dropped. */
bool mt_sample_order_pass(mt_sample_order *order, const mt_stack_sample_row *sample,
                          mt_stack_sample_row *placed);

#endif
