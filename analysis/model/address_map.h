/* Ranges of addresses, some inside others, in which the innermost is found by bisection. */
#ifndef MT_MODEL_ADDRESS_MAP_H
#define MT_MODEL_ADDRESS_MAP_H

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

typedef struct {
    uint64_t low, high; /* the end is not in it */
    int64_t priority;   /* of equal ranges, the highest counts as innermost */
    uint64_t value;
    size_t outer; /* one more than the row of an earlier range that reaches past its start, or 0 */
} mt_address_range;

/* free(map.rows) ends it. */
typedef MT_ARRAY(mt_address_range) mt_address_map;

mt_status mt_address_map_add(mt_address_map *map, uint64_t low, uint64_t high, int64_t priority,
                             uint64_t value);

/* After the last range is added. */
void mt_address_map_sort(mt_address_map *map);

/* NULL if no range holds the address. */
const mt_address_range *mt_address_map_find(const mt_address_map *map, uint64_t address);

#endif
