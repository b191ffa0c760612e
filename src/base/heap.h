/* A binary heap, smallest key first. */
#ifndef MT_BASE_HEAP_H
#define MT_BASE_HEAP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

typedef struct {
    int64_t key, tie; /* the tie is not negative */
    void *item;
} mt_heap_entry;

typedef MT_ARRAY(mt_heap_entry) mt_heap; /* rows[0] is the smallest */

/* As one number, so that comparing takes no branch: which child is smaller cannot be predicted. */
static inline __int128 mt_heap_order(const mt_heap_entry *entry)
{
    return (__int128)((unsigned __int128)(uint64_t)entry->key << 64 | (uint64_t)entry->tie);
}

static inline bool mt_heap_precedes(const mt_heap_entry *a, const mt_heap_entry *b)
{
    return mt_heap_order(a) < mt_heap_order(b);
}

/* False if memory is short. */
static inline bool mt_heap_push(mt_heap *heap, mt_heap_entry entry)
{
    if (!mt_array_push(heap))
        return false;
    size_t at = heap->count - 1;
    for (; at > 0 && mt_heap_precedes(&entry, &heap->rows[(at - 1) / 2]); at = (at - 1) / 2)
        heap->rows[at] = heap->rows[(at - 1) / 2];
    heap->rows[at] = entry;
    return true;
}

/* Takes out rows[0] and puts `entry` in. */
static inline void mt_heap_replace(mt_heap *heap, mt_heap_entry entry)
{
    mt_heap_entry *rows = heap->rows;
    size_t at = 0, count = heap->count;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count)
            child += mt_heap_precedes(&rows[child + 1], &rows[child]);
        if (!mt_heap_precedes(&rows[child], &entry))
            break;
        rows[at] = rows[child];
    }
    rows[at] = entry;
}

static inline void mt_heap_pop(mt_heap *heap)
{
    mt_heap_replace(heap, heap->rows[--heap->count]);
}

#endif
