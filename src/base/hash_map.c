#include "base/hash_map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

/* FNV-1a. */
uint64_t mt_hash_text(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}

bool mt_hash_table_grow(mt_hash_table *table, size_t slot_bytes)
{
    size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    mt_hash_table larger = {calloc(capacity, slot_bytes), table->count, capacity};
    if (!larger.slots)
        return false;
    for (size_t from = 0; from < table->capacity; from++) {
        const uint64_t *slot = mt_hash_slot(table, slot_bytes, from);
        if (!*slot)
            continue;
        size_t to = mt_hash_home(&larger, *slot);
        while (*mt_hash_slot(&larger, slot_bytes, to))
            to = (to + 1) & (capacity - 1);
        memcpy(mt_hash_slot(&larger, slot_bytes, to), slot, slot_bytes);
    }
    free(table->slots);
    *table = larger;
    return true;
}

/* Later rows of the cluster move up into the hole, unless that would pass their home. */
void mt_hash_table_remove(mt_hash_table *table, size_t slot_bytes, void *row)
{
    uint64_t *hole = (uint64_t *)row - 1;
    size_t mask = table->capacity - 1, hole_at = (size_t)((char *)hole - table->slots) / slot_bytes;
    for (size_t at = (hole_at + 1) & mask;; at = (at + 1) & mask) {
        uint64_t *slot = mt_hash_slot(table, slot_bytes, at);
        if (!*slot)
            break;
        if (((at - mt_hash_home(table, *slot)) & mask) >= ((at - hole_at) & mask)) {
            memcpy(hole, slot, slot_bytes);
            hole = slot;
            hole_at = at;
        }
    }
    *hole = 0;
    table->count--;
}

void *mt_hash_table_next(const mt_hash_table *table, size_t slot_bytes, const void *row)
{
    size_t offset =
        row ? (size_t)((const char *)row - table->slots) - sizeof(uint64_t) + slot_bytes : 0;
    for (; offset < table->capacity * slot_bytes; offset += slot_bytes) {
        uint64_t *slot = (uint64_t *)(table->slots + offset);
        if (*slot)
            return slot + 1;
    }
    return NULL;
}

void mt_hash_table_free(mt_hash_table *table)
{
    free(table->slots);
    *table = (mt_hash_table){0};
}
