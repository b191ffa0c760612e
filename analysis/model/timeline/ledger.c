#include "model/timeline/ledger.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

static bool is_used(const mt_ledger_entry *slot)
{
    return slot->key.c != MT_LEDGER_UNUSED;
}

static size_t home(const mt_ledger *ledger, mt_ledger_key key)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = (uint64_t)key.a * odd;
    hash = (hash ^ hash >> 32 ^ (uint64_t)key.b) * odd;
    hash = (hash ^ hash >> 32 ^ (uint64_t)mt_pair(key.c, key.d)) * odd;
    return (hash ^ hash >> 32) * odd >> 32 & (ledger->capacity - 1);
}

/* The key's slot, or the unused one where it belongs. */
static inline mt_ledger_entry *probe(const mt_ledger *ledger, mt_ledger_key key)
{
    for (size_t at = home(ledger, key);; at = (at + 1) & (ledger->capacity - 1)) {
        mt_ledger_entry *slot = &ledger->slots[at];
        if (!is_used(slot) || (slot->key.a == key.a && slot->key.b == key.b &&
                               slot->key.c == key.c && slot->key.d == key.d))
            return slot;
    }
}

mt_ledger_entry *mt_ledger_find(const mt_ledger *ledger, mt_ledger_key key)
{
    mt_ledger_entry *slot = ledger->count ? probe(ledger, key) : NULL;
    return slot && is_used(slot) ? slot : NULL;
}

static bool grow(mt_ledger *ledger)
{
    mt_ledger larger = {NULL, ledger->count,
                        ledger->capacity ? 2 * ledger->capacity : FIRST_CAPACITY};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t at = 0; at < larger.capacity; at++)
        larger.slots[at].key.c = MT_LEDGER_UNUSED;
    for (size_t at = 0; at < ledger->capacity; at++)
        if (is_used(&ledger->slots[at]))
            *probe(&larger, ledger->slots[at].key) = ledger->slots[at];
    free(ledger->slots);
    *ledger = larger;
    return true;
}

mt_ledger_entry *mt_ledger_at(mt_ledger *ledger, mt_ledger_key key)
{
    if (2 * ledger->count >= ledger->capacity && !grow(ledger))
        return NULL;
    mt_ledger_entry *slot = probe(ledger, key);
    if (!is_used(slot)) {
        *slot = (mt_ledger_entry){.key = key};
        ledger->count++;
    }
    return slot;
}

/* Later entries of the cluster move up into the hole, unless that would pass their home. */
void mt_ledger_remove(mt_ledger *ledger, mt_ledger_entry *entry)
{
    size_t mask = ledger->capacity - 1, hole = (size_t)(entry - ledger->slots);
    for (size_t at = (hole + 1) & mask; is_used(&ledger->slots[at]); at = (at + 1) & mask) {
        if (((at - home(ledger, ledger->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            ledger->slots[hole] = ledger->slots[at];
            hole = at;
        }
    }
    ledger->slots[hole].key.c = MT_LEDGER_UNUSED;
    ledger->count--;
}

mt_ledger_entry *mt_ledger_next(const mt_ledger *ledger, const mt_ledger_entry *entry)
{
    for (size_t at = entry ? (size_t)(entry - ledger->slots) + 1 : 0; at < ledger->capacity; at++)
        if (is_used(&ledger->slots[at]))
            return &ledger->slots[at];
    return NULL;
}
