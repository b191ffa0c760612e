/* The latest rows of a series. It grows to a power of two, and then the oldest are overwritten. */
#ifndef MT_TIMELINE_ENGINE_RING_H
#define MT_TIMELINE_ENGINE_RING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#define MT_RING(type)                                                                              \
    struct {                                                                                       \
        type *rows;                                                                                \
        size_t count, capacity;                                                                    \
    }
#define mt_ring_kept(ring) MIN((ring)->count, (ring)->capacity)
#define mt_ring_back(ring, age)                                                                    \
    (&(ring)->rows[((ring)->count - 1 - (age)) & ((ring)->capacity - 1)])

/* There are more rings than the processor can follow by itself. */
#define mt_ring_prefetch(ring)                                                                     \
    __builtin_prefetch(&(ring)->rows[((ring)->count + 4) & ((ring)->capacity - 1)], 1)

/* Makes mt_ring_back(ring, 0) a new row. False if memory is short. */
#define mt_ring_push(ring, limit)                                                                  \
    (((ring)->count != (ring)->capacity || (ring)->capacity >= (limit) ||                          \
      mt_ring_grow(&(ring)->rows, &(ring)->capacity, sizeof *(ring)->rows)) &&                     \
     ++(ring)->count)

static inline bool mt_ring_grow(void *rows_pointer, size_t *capacity, size_t row_size)
{
    size_t wanted = *capacity ? 2 * *capacity : 4;
    void *rows = realloc(*(void **)rows_pointer, wanted * row_size);
    if (!rows)
        return false;
    *(void **)rows_pointer = rows;
    *capacity = wanted;
    return true;
}

/* The limit of each rank's ring: its share of the job's rows, within bounds. */
static inline size_t mt_ring_share(size_t job_rows, int32_t ranks, size_t fewest, size_t most)
{
    return MAX(MIN(job_rows / (size_t)ranks, most), fewest);
}

#endif
