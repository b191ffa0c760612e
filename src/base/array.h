/* Growing arrays that report a failed allocation instead of ending the process. */
#ifndef MT_BASE_ARRAY_H
#define MT_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/* Zero is the empty array; free(array.rows) ends it. */
#define MT_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *rows;                                                                                \
        size_t count, capacity;                                                                    \
    }

/* Row `index`, growing the array with zeroed rows to hold it. NULL if memory is short. */
#define mt_array_at(array, index)                                                                  \
    ((__typeof__((array)->rows))mt_array_reach(&(array)->rows, &(array)->count,                    \
                                               &(array)->capacity,                                 \
                                               sizeof(__typeof__(*(array)->rows)), index))

/* A new zeroed last row. NULL if memory is short. */
#define mt_array_push(array) mt_array_at(array, (array)->count)

/* Makes room for row `index` without counting or touching it. False if memory is short. */
#define mt_array_reserve(array, index)                                                             \
    ((index) < (array)->capacity ||                                                                \
     mt_array_grow(&(array)->rows, &(array)->capacity, sizeof(__typeof__(*(array)->rows)), index))

#define MT_COUNT(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

bool mt_array_grow(void *rows_pointer, size_t *capacity, size_t row_size, size_t index);
void *mt_array_reach(void *rows_pointer, size_t *count, size_t *capacity, size_t row_size,
                     size_t index);

#endif
