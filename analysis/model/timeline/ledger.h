/* A flat hash table from three words to two, for lookups made once per message or wait. */
#ifndef MT_TIMELINE_LEDGER_H
#define MT_TIMELINE_LEDGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t a, b;
    int32_t c; /* never MT_LEDGER_UNUSED */
    int32_t d;
} mt_ledger_key;

enum { MT_LEDGER_UNUSED = INT32_MIN };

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

/* NULL if it is not there. */
mt_ledger_entry *mt_ledger_find(const mt_ledger *ledger, mt_ledger_key key);

/* Adds it with zero values if it is not there. NULL if memory is short. */
mt_ledger_entry *mt_ledger_at(mt_ledger *ledger, mt_ledger_key key);

void mt_ledger_remove(mt_ledger *ledger, mt_ledger_entry *entry);

/* The entry after `entry`, or the first for NULL, or NULL at the end. */
mt_ledger_entry *mt_ledger_next(const mt_ledger *ledger, const mt_ledger_entry *entry);

#define MT_LEDGER_EACH(entry, ledger)                                                              \
    for (mt_ledger_entry *entry = NULL; ((entry) = mt_ledger_next(ledger, entry));) /* NOLINT */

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

#endif
