/* Idioms for the analysis's tables. */
#ifndef MT_BASE_ROWS_H
#define MT_BASE_ROWS_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/error.h"

/* A loop in which `row` points to each row of an MT_ARRAY, which must not grow meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared */
#define MT_EACH(row, array)                                                                        \
    for (__typeof__(*(array)->rows) *row = (array)->rows;                                          \
         row && row < (array)->rows + (array)->count; row++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* MT_APPEND(&array, .field = value, ...) is an mt_status. The values must not use the array. */
#define MT_APPEND(array, ...)                                                                      \
    (mt_array_push(array)                                                                          \
         ? ((array)->rows[(array)->count - 1] = (__typeof__(*(array)->rows)){__VA_ARGS__}, MT_OK)  \
         : mt_fail_memory())

/* Sorts the rows from `first` on. */
#define MT_SORT_FROM(array, first, compare)                                                        \
    ((array)->count > (first) ? qsort((array)->rows + (first), (array)->count - (first),           \
                                      sizeof *(array)->rows, compare)                              \
                              : (void)0)
#define MT_SORT(array, compare) MT_SORT_FROM(array, 0, compare)

#define MT_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Sums and differences stop at the ends of the range: their terms come from files. */
static inline int64_t mt_plus(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? (b > 0 ? INT64_MAX : INT64_MIN) : sum;
}

static inline int64_t mt_minus(int64_t a, int64_t b)
{
    int64_t difference;
    return __builtin_sub_overflow(a, b, &difference) ? (b < 0 ? INT64_MAX : INT64_MIN) : difference;
}

/* Adds to a total. Negative means not measured, for the total (nothing yet) and for the term. */
static inline void mt_add(int64_t *total, int64_t term)
{
    if (term >= 0)
        *total = mt_plus(MAX(*total, 0), term);
}

#endif
