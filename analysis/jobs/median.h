/* Medians and quartiles of durations. */
#ifndef MT_JOBS_MEDIAN_H
#define MT_JOBS_MEDIAN_H

#include "base/rows.h"

static inline int mt_by_value(const void *a, const void *b)
{
    return MT_ORDER(*(const double *)a, *(const double *)b);
}

/* Sorts the values, of which there is one at least. */
static inline double mt_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, mt_by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Of two or more sorted values, without one that equals `own`. */
static inline double mt_median_of_others(const double *sorted, size_t count, double own)
{
    size_t low = (count - 2) / 2, high = (count - 1) / 2;
    return (sorted[low + (sorted[low] >= own)] + sorted[high + (sorted[high] >= own)]) / 2;
}

#endif
