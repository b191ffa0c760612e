#include "model/address_map.h"

#include "base/bisect.h"
#include "base/rows.h"

mt_status mt_address_map_add(mt_address_map *map, uint64_t low, uint64_t high, int64_t priority,
                             uint64_t value)
{
    return low < high ? MT_APPEND(map, low, high, priority, value, 0) : MT_OK;
}

static int outer_first(const void *first, const void *second)
{
    const mt_address_range *a = first, *b = second;
    if (a->low != b->low)
        return MT_ORDER(a->low, b->low);
    return a->high != b->high ? MT_ORDER(b->high, a->high) : MT_ORDER(a->priority, b->priority);
}

/* Goes outwards from row `after` - 1. */
static size_t reaching(const mt_address_map *map, size_t after, uint64_t address)
{
    while (after > 0 && map->rows[after - 1].high <= address)
        after = map->rows[after - 1].outer;
    return after;
}

void mt_address_map_sort(mt_address_map *map)
{
    MT_SORT(map, outer_first);
    for (size_t i = 0; i < map->count; i++)
        map->rows[i].outer = reaching(map, i, map->rows[i].low);
}

const mt_address_range *mt_address_map_find(const mt_address_map *map, uint64_t address)
{
    size_t after = MT_BISECT(i, 0, map->count, map->rows[i].low <= address);
    after = reaching(map, after, address);
    return after ? &map->rows[after - 1] : NULL;
}
