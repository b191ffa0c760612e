/* Figures that a few slow steps do not move. */
#ifndef MT_TIMELINE_LOOP_MEDIAN_H
#define MT_TIMELINE_LOOP_MEDIAN_H

#include "base/rows.h"

static inline int mt_compare_doubles(const void *left, const void *right)
{
    return MT_ORDER(*(const double *)left, *(const double *)right);
}

/* Sorts the values. Of an even number it takes the lower, and of none 0. */
static inline double mt_median(double *values, size_t count)
{
    if (count == 0)
        return 0;
    qsort(values, count, sizeof *values, mt_compare_doubles);
    return values[(count - 1) / 2];
}

#endif
