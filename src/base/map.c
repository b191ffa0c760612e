#include "base/map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static uint64_t *free_row(const mt_map *map, uint64_t key)
{
    size_t place = mt_map_home(map, key);
    while (*mt_map_row(map, place))
        place = (place + 1) & (map->capacity - 1);
    return mt_map_row(map, place);
}

static bool grow(mt_map *map)
{
    mt_map larger = *map;
    larger.capacity = map->capacity ? 2 * map->capacity : 64;
    larger.rows = calloc(larger.capacity, map->row_size);
    if (!larger.rows)
        return false;
    uint64_t *row;
    for (size_t place = 0; (row = mt_map_next(map, &place));)
        memcpy(free_row(&larger, *row), row, map->row_size);
    free(map->rows);
    *map = larger;
    return true;
}

void *mt_map_add(mt_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity && !grow(map))
        return NULL;
    uint64_t *row = free_row(map, key);
    *row = key;
    map->count++;
    return row;
}

/* Later rows of the same run move back into the hole, unless that would put them before home. */
void mt_map_remove(mt_map *map, void *row)
{
    size_t mask = map->capacity - 1, hole = (size_t)((char *)row - map->rows) / map->row_size;
    for (size_t place = (hole + 1) & mask; *mt_map_row(map, place); place = (place + 1) & mask) {
        size_t home = mt_map_home(map, *mt_map_row(map, place));
        if (((place - home) & mask) >= ((place - hole) & mask)) {
            memcpy(mt_map_row(map, hole), mt_map_row(map, place), map->row_size);
            hole = place;
        }
    }
    memset(mt_map_row(map, hole), 0, map->row_size);
    map->count--;
}

void *mt_map_next(const mt_map *map, size_t *place)
{
    while (*place < map->capacity) {
        uint64_t *row = mt_map_row(map, (*place)++);
        if (*row)
            return row;
    }
    return NULL;
}

void mt_map_free(mt_map *map)
{
    free(map->rows);
    *map = (mt_map){.row_size = map->row_size};
}
