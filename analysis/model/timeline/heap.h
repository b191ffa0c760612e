/* A binary heap, smallest key first, for the merge's inner loops. */
#ifndef MT_TIMELINE_HEAP_H
#define MT_TIMELINE_HEAP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

typedef struct {
    int64_t key, tie;
    void *item;
} mt_heap_entry;

typedef MT_ARRAY(mt_heap_entry) mt_heap; /* rows[0] is the smallest */

static inline bool mt_heap_precedes(const mt_heap_entry *a, const mt_heap_entry *b)
{
    return a->key < b->key || (a->key == b->key && a->tie < b->tie);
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

/* Restores the order after the key of rows[0] has grown. */
static inline void mt_heap_sink(mt_heap *heap)
{
    mt_heap_entry *rows = heap->rows, entry = rows[0];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && mt_heap_precedes(&rows[child + 1], &rows[child]);
        if (!mt_heap_precedes(&rows[child], &entry))
            break;
        rows[at] = rows[child];
    }
    rows[at] = entry;
}

static inline void mt_heap_pop(mt_heap *heap)
{
    heap->rows[0] = heap->rows[--heap->count];
    mt_heap_sink(heap);
}

#endif
