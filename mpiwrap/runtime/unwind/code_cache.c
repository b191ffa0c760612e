#include "runtime/unwind/code_cache.h"

#include <stdlib.h>

#include "base/hash_map.h"
#include "runtime/unwind/frame_table.h"
#include "runtime/unwind/modules.h"

/* An entry serves all addresses of its rule, and is found from any line of them that has been. */
enum { LINE_BYTES = 256, SET_BITS = 8, WAYS = 8 };

typedef struct {
    uintptr_t low, high;
    mt_code code;
} entry;

/* Most functions share their rules with others. */
typedef struct {
    uint64_t key;
    mt_rule *rule;
} known_rule;

static entry sets[1 << SET_BITS][WAYS];
static uint8_t next_ways[1 << SET_BITS];
static MT_HASH_MAP(known_rule) rules;
static uint64_t generation;
static bool is_used;

uint64_t mt_code_generation(void)
{
    return generation;
}

static void empty(void)
{
    if (is_used)
        memset(sets, 0, sizeof sets);
    is_used = false;
    generation++;
}

void mt_code_forget(void)
{
    mt_loaded_forget();
    empty();
}

static const mt_rule *keep(const mt_rule *rule)
{
    size_t bytes = offsetof(mt_rule, saved) + rule->count * sizeof *rule->saved;
    uint64_t hash = 0;
    for (size_t at = 0; at < bytes; at += sizeof hash) {
        hash = (hash ^ mt_hash_word(rule, bytes, at)) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    known_rule *known = mt_hash_at(&rules, hash);
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): the sum cannot wrap to 0 */
    if (known && !known->rule && (known->rule = malloc(bytes)))
        memcpy(known->rule, rule, bytes);
    return known ? known->rule : NULL;
}

static entry look_up(uintptr_t address)
{
    static mt_rule rule;
    bool was_replaced;
    const mt_loaded *file = mt_loaded_at(address, &was_replaced);
    if (was_replaced)
        empty();
    if (!file)
        return (entry){0};
    entry found = {address, address + 1, {.module = file->module, .base = file->base}};
    mt_unwind_entry described;
    uintptr_t low, high;
    if (!mt_eh_frame_find(file->unwind_head, address, &described))
        return found;
    found.code.function_start = described.start;
    found.code.function_end = described.end;
    if (mt_frame_table_row(&described, address, &rule, &low, &high) &&
        (found.code.rule = keep(&rule))) {
        found.low = low;
        found.high = high;
    }
    return found;
}

mt_code mt_code_at(uintptr_t address)
{
    size_t set = (address / LINE_BYTES * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - SET_BITS);
    for (const entry *each = sets[set]; each < sets[set] + WAYS; each++)
        if (address - each->low < each->high - each->low)
            return each->code;
    entry found = look_up(address);
    if (found.code.module) {
        sets[set][next_ways[set]++ % WAYS] = found;
        is_used = true;
    }
    return found.code;
}
