/* A flat hash table from three words to two, for lookups made once per message or wait.
 * Channels and origins do not fit the single word that is base/map.h's key. */
#ifndef MT_TIMELINE_LEDGER_H
#define MT_TIMELINE_LEDGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In inner loops, give all four: a key that is zeroed and then filled in is slow to copy. */
typedef struct {
    int64_t a, b;
    int32_t c; /* never MT_LEDGER_UNUSED */
    int32_t d;
} mt_ledger_key;

enum {
    MT_LEDGER_UNUSED = INT32_MIN,
    MT_LEDGER_SPARSE_SLOTS = 4096, /* smaller ledgers can afford to have almost no collisions */
};

typedef struct {
    mt_ledger_key key;
    union {
        int64_t sums[2];
        void *items[2];
    };
} mt_ledger_entry;

/* Zero is the empty ledger; free(ledger.slots) ends it. Adding or removing moves the entries. */
typedef struct {
    mt_ledger_entry *slots;
    size_t count, capacity;
} mt_ledger;

static inline int64_t mt_pair(int32_t high, int32_t low)
{
    return (int64_t)((uint64_t)(uint32_t)high << 32 | (uint32_t)low);
}

static inline int32_t mt_pair_high(int64_t pair)
{
    return (int32_t)(pair >> 32);
}

static inline int32_t mt_pair_low(int64_t pair)
{
    return (int32_t)pair;
}

bool mt_ledger_grow(mt_ledger *ledger);

static inline bool mt_ledger_is_used(const mt_ledger_entry *slot)
{
    return slot->key.c != MT_LEDGER_UNUSED;
}

static inline size_t mt_ledger_home(const mt_ledger *ledger, mt_ledger_key key)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = (uint64_t)key.a * odd + (uint64_t)key.b * UINT64_C(0xd1342543de82ef95) +
                    (uint64_t)mt_pair(key.c, key.d) * UINT64_C(0xaf251af3b0f025b5);
    return (hash ^ hash >> 32) * odd >> 32 & (ledger->capacity - 1);
}

/* The key's slot, or the unused one where it belongs. */
static inline mt_ledger_entry *mt_ledger_probe(const mt_ledger *ledger, mt_ledger_key key)
{
    for (size_t at = mt_ledger_home(ledger, key);; at = (at + 1) & (ledger->capacity - 1)) {
        mt_ledger_entry *slot = &ledger->slots[at];
        if (!mt_ledger_is_used(slot) || (slot->key.a == key.a && slot->key.b == key.b &&
                                         slot->key.c == key.c && slot->key.d == key.d))
            return slot;
    }
}

/* NULL if it is not there. */
static inline mt_ledger_entry *mt_ledger_find(const mt_ledger *ledger, mt_ledger_key key)
{
    mt_ledger_entry *slot = ledger->count ? mt_ledger_probe(ledger, key) : NULL;
    return slot && mt_ledger_is_used(slot) ? slot : NULL;
}

/* Adds it with zero values if it is not there. NULL if memory is short. */
static inline mt_ledger_entry *mt_ledger_at(mt_ledger *ledger, mt_ledger_key key)
{
    size_t slots_each = ledger->capacity < MT_LEDGER_SPARSE_SLOTS ? 8 : 2;
    if (slots_each * ledger->count >= ledger->capacity && !mt_ledger_grow(ledger))
        return NULL;
    mt_ledger_entry *slot = mt_ledger_probe(ledger, key);
    if (!mt_ledger_is_used(slot)) {
        *slot = (mt_ledger_entry){.key = key};
        ledger->count++;
    }
    return slot;
}

void mt_ledger_remove(mt_ledger *ledger, mt_ledger_entry *entry);

/* The entry after `entry`, or the first for NULL, or NULL at the end. */
mt_ledger_entry *mt_ledger_next(const mt_ledger *ledger, const mt_ledger_entry *entry);

#define MT_LEDGER_EACH(entry, ledger)                                                              \
    for (mt_ledger_entry *entry = NULL; ((entry) = mt_ledger_next(ledger, entry));) /* NOLINT */

#endif
