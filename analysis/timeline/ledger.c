#include "timeline/ledger.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

bool mt_ledger_grow(mt_ledger *ledger)
{
    mt_ledger larger = {NULL, ledger->count,
                        ledger->capacity ? 2 * ledger->capacity : FIRST_CAPACITY};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t at = 0; at < larger.capacity; at++)
        larger.slots[at].key.c = MT_LEDGER_UNUSED;
    for (size_t at = 0; at < ledger->capacity; at++)
        if (mt_ledger_is_used(&ledger->slots[at]))
            *mt_ledger_probe(&larger, ledger->slots[at].key) = ledger->slots[at];
    free(ledger->slots);
    *ledger = larger;
    return true;
}

/* Later entries of the cluster move up into the hole, unless that would pass their home. */
void mt_ledger_remove(mt_ledger *ledger, mt_ledger_entry *entry)
{
    size_t mask = ledger->capacity - 1, hole = (size_t)(entry - ledger->slots);
    for (size_t at = (hole + 1) & mask; mt_ledger_is_used(&ledger->slots[at]);
         at = (at + 1) & mask) {
        if (((at - mt_ledger_home(ledger, ledger->slots[at].key)) & mask) >= ((at - hole) & mask)) {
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
        if (mt_ledger_is_used(&ledger->slots[at]))
            return &ledger->slots[at];
    return NULL;
}
