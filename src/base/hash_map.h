/* A flat hash table of rows whose first member is called `key`. A key is either a text
 * (const char *), which the row must keep alive, or plain data without padding.
 *
 *     typedef struct { uint64_t key; int64_t calls; } site;
 *     MT_HASH_MAP(site) sites = {0};
 *     site *row = mt_hash_at(&sites, address);
 *
 * Adding or removing moves rows, so keep a pointer in the row to what has to stay in place. */
#ifndef MT_BASE_HASH_MAP_H
#define MT_BASE_HASH_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/inline.h"

/* A slot is the hash of its key, or 0 while it is free, and then the row. */
typedef struct {
    char *slots;
    size_t count, capacity;
} mt_hash_table;

/* Zero is the empty map. `map.count` is its number of rows. */
#define MT_HASH_MAP(row_type)                                                                      \
    union {                                                                                        \
        mt_hash_table table;                                                                       \
        struct {                                                                                   \
            row_type *typed; /* for its type alone; NOLINT */                                      \
            size_t count;                                                                          \
        };                                                                                         \
    }

/* The key's row, or NULL. */
#define mt_hash_find(map, ...) MT_HASH_CALL(mt_hash_table_find, map, __VA_ARGS__)

/* The key's row, added and zeroed but for its key if it was not there. NULL if memory is short. */
#define mt_hash_at(map, ...) MT_HASH_CALL(mt_hash_table_at, map, __VA_ARGS__)

#define mt_hash_remove(map, row) mt_hash_table_remove(&(map)->table, MT_HASH_SLOT_BYTES(map), row)

/* In no particular order. The body may not add or remove. */
#define MT_HASH_EACH(row, map)                                                                     \
    for (__typeof__(*(map)->typed) *row = NULL; /* NOLINT */                                       \
         ((row) = mt_hash_table_next(&(map)->table, MT_HASH_SLOT_BYTES(map), row));)

/* Leaves an empty map. */
#define mt_hash_free(map) mt_hash_table_free(&(map)->table)

/* ---- Behind the macros. Sizes are constants there, so each use compiles to its own loop. ---- */

#define MT_HASH_SLOT_BYTES(map) (sizeof(uint64_t) + (sizeof *(map)->typed + 7) / 8 * 8)
#define MT_HASH_KEY_BYTES(key) _Generic((key), const char * : 0, default : sizeof(__typeof__(key)))
#define MT_HASH_CALL(function, map, ...)                                                           \
    __extension__({                                                                                \
        __typeof__((map)->typed->key) mt_key = __VA_ARGS__;                                        \
        (__typeof__((map)->typed))function(&(map)->table, MT_HASH_SLOT_BYTES(map), &mt_key,        \
                                           MT_HASH_KEY_BYTES(mt_key));                             \
    })

/* Smaller tables can afford to have almost no collisions. */
enum { MT_HASH_SPARSE_SLOTS = 4096 };

uint64_t mt_hash_text(const char *text);
bool mt_hash_table_grow(mt_hash_table *table, size_t slot_bytes);
void mt_hash_table_remove(mt_hash_table *table, size_t slot_bytes, void *row);
void *mt_hash_table_next(const mt_hash_table *table, size_t slot_bytes, const void *row);
void mt_hash_table_free(mt_hash_table *table);

MT_INLINE uint64_t mt_hash_word(const void *key, size_t key_bytes, size_t at)
{
    uint64_t word = 0;
    memcpy(&word, (const char *)key + at, key_bytes - at < 8 ? key_bytes - at : 8);
    return word;
}

/* Never 0. `key_bytes` is 0 for a text. */
MT_INLINE uint64_t mt_hash_of(const void *key, size_t key_bytes)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = key_bytes ? 0 : mt_hash_text(*(const char *const *)key);
#pragma GCC unroll 8
    for (size_t at = 0; at < key_bytes; at += 8)
        hash = hash * UINT64_C(0xd1342543de82ef95) + mt_hash_word(key, key_bytes, at);
    return (hash ^ hash >> 32) * odd | 1;
}

MT_INLINE bool mt_hash_keys_equal(const void *a, const void *b, size_t key_bytes)
{
    if (!key_bytes)
        return !strcmp(*(const char *const *)a, *(const char *const *)b);
#pragma GCC unroll 8
    for (size_t at = 0; at < key_bytes; at += 8)
        if (mt_hash_word(a, key_bytes, at) != mt_hash_word(b, key_bytes, at))
            return false;
    return true;
}

MT_INLINE size_t mt_hash_home(const mt_hash_table *table, uint64_t hash)
{
    return hash >> 32 & (table->capacity - 1);
}

MT_INLINE uint64_t *mt_hash_slot(const mt_hash_table *table, size_t slot_bytes, size_t at)
{
    return (uint64_t *)(table->slots + at * slot_bytes);
}

MT_INLINE void *mt_hash_table_find(const mt_hash_table *table, size_t slot_bytes, const void *key,
                                   size_t key_bytes)
{
    if (!table->count)
        return NULL;
    uint64_t hash = mt_hash_of(key, key_bytes);
    for (size_t at = mt_hash_home(table, hash);; at = (at + 1) & (table->capacity - 1)) {
        uint64_t *slot = mt_hash_slot(table, slot_bytes, at);
        if (*slot == hash && mt_hash_keys_equal(slot + 1, key, key_bytes))
            return slot + 1;
        if (!*slot)
            return NULL;
    }
}

MT_INLINE void *mt_hash_table_at(mt_hash_table *table, size_t slot_bytes, const void *key,
                                 size_t key_bytes)
{
    void *row = mt_hash_table_find(table, slot_bytes, key, key_bytes);
    if (row)
        return row;
    size_t slots_each = table->capacity < MT_HASH_SPARSE_SLOTS ? 8 : 2;
    if (slots_each * table->count >= table->capacity && !mt_hash_table_grow(table, slot_bytes))
        return NULL;
    uint64_t hash = mt_hash_of(key, key_bytes), *slot;
    for (size_t at = mt_hash_home(table, hash); *(slot = mt_hash_slot(table, slot_bytes, at));)
        at = (at + 1) & (table->capacity - 1);
    memset(slot, 0, slot_bytes);
    *slot = hash;
    table->count++;
    return memcpy(slot + 1, key, key_bytes ? key_bytes : sizeof(const char *));
}

#endif
