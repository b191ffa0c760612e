/* A flat hash table from 64-bit keys to rows, for loops in which uthash's allocation per entry
 * would show. A row's first member is its uint64_t key, which is never 0. */
#ifndef MT_BASE_MAP_H
#define MT_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

/* Start from {.row_size = sizeof(row)}. Adding or removing moves rows. */
typedef struct {
    size_t row_size, count, capacity;
    char *rows;
} mt_map;

static inline uint64_t *mt_map_row(const mt_map *map, size_t place)
{
    return (uint64_t *)(map->rows + place * map->row_size);
}

static inline size_t mt_map_home(const mt_map *map, uint64_t key)
{
    return (size_t)((key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (map->capacity - 1);
}

static inline void *mt_map_find(const mt_map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    for (size_t place = mt_map_home(map, key);; place = (place + 1) & (map->capacity - 1)) {
        uint64_t *row = mt_map_row(map, place);
        if (!*row)
            return NULL;
        if (*row == key)
            return row;
    }
}

/* A zeroed row for a key that is not there yet. NULL if memory is short. */
void *mt_map_add(mt_map *map, uint64_t key);

static inline void *mt_map_find_or_add(mt_map *map, uint64_t key)
{
    void *row = mt_map_find(map, key);
    return row ? row : mt_map_add(map, key);
}

void mt_map_remove(mt_map *map, void *row);

/* for (size_t place = 0; (row = mt_map_next(map, &place));) */
void *mt_map_next(const mt_map *map, size_t *place);

/* Leaves an empty map. */
void mt_map_free(mt_map *map);

#endif
