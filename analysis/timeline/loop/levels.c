#include "timeline/loop/levels.h"

#include "base/hash_map.h"
#include "base/rows.h"

enum { MOST_SYMBOLS = 1 << 17 };
enum { LEAST_PART_OF_RUN = 20 }; /* a main loop takes a twentieth at least */

typedef struct {
    mt_symbol key;
    int32_t site;
    int64_t count, even_count; /* the second: about as far from the last as that was from its */
    int64_t first_call, last_call, last_distance;
    int64_t last_ns, gaps;
    int64_t covered_ns, longest_ns; /* from each to the next */
} symbol_tally;

typedef struct {
    MT_HASH_MAP(symbol_tally) tallies;
    MT_ARRAY(symbol_tally) rhythmic; /* the most frequent first */
} search;

static inline void count_symbol(symbol_tally *tally, const mt_symbol_reader *reader)
{
    const mt_mark *mark = &reader->mark;
    if (tally->count++ == 0) {
        tally->site = reader->site;
        tally->first_call = mark->call;
    } else {
        int64_t distance = mark->call - tally->last_call;
        int64_t between_ns = mark->gaps == tally->gaps ? mark->end_ns - tally->last_ns : 0;
        tally->even_count +=
            distance <= 2 * tally->last_distance && tally->last_distance <= 2 * distance;
        tally->last_distance = distance;
        tally->covered_ns += between_ns;
        tally->longest_ns = MAX(tally->longest_ns, between_ns);
    }
    tally->last_call = mark->call;
    tally->last_ns = mark->end_ns;
    tally->gaps = mark->gaps;
}

static mt_status count_symbols(search *found, mt_symbol_reader *reader)
{
    while (mt_symbol_reader_next(reader))
        for (int kind = 0; kind < MT_SYMBOL_KINDS; kind++) {
            mt_symbol symbol = reader->symbols[kind];
            symbol_tally *tally = symbol ? mt_hash_find(&found->tallies, symbol) : NULL;
            if (!tally && symbol &&
                (kind != MT_SYMBOL_CONTEXT || found->tallies.count < MOST_SYMBOLS) &&
                !(tally = mt_hash_at(&found->tallies, symbol)))
                return mt_fail_memory();
            if (tally)
                count_symbol(tally, reader);
        }
    return MT_OK;
}

/* 0 if it has no rhythm. Its longest pause is left out: it may have come once in the set-up. */
static double rhythm_ns(const symbol_tally *tally)
{
    if (tally->count < MT_FEWEST_STEPS || 5 * tally->even_count < 3 * (tally->count - 2))
        return 0;
    return (double)(tally->covered_ns - tally->longest_ns) * (double)tally->count /
           (double)(tally->count - 2);
}

/* Among equals, a plain site comes first, and then the one that came last. */
static int compare_tallies(const void *left, const void *right)
{
    const symbol_tally *a = left, *b = right;
    if (a->count != b->count)
        return MT_ORDER(b->count, a->count);
    int order = MT_ORDER(mt_symbol_kind_of(a->key) != MT_SYMBOL_SITE,
                         mt_symbol_kind_of(b->key) != MT_SYMBOL_SITE);
    order = order ? order : MT_ORDER(b->last_call, a->last_call);
    return order ? order : MT_ORDER(a->key, b->key);
}

static mt_status list_rhythmic(search *found, int64_t run_ns)
{
    double least_ns = (double)run_ns / LEAST_PART_OF_RUN;
    MT_HASH_EACH (tally, &found->tallies)
        least_ns = MAX(least_ns, rhythm_ns(tally) / 2);
    MT_HASH_EACH (tally, &found->tallies)
        if (rhythm_ns(tally) > least_ns) {
            if (!mt_array_push(&found->rhythmic))
                return mt_fail_memory();
            found->rhythmic.rows[found->rhythmic.count - 1] = *tally;
        }
    MT_SORT(&found->rhythmic, compare_tallies);
    return MT_OK;
}

/* How much speaks for the count of *next, which it moves past all that have it. */
static int64_t take_support(const symbol_tally **next, const symbol_tally *end)
{
    static const int weights[] = {
        [MT_SYMBOL_SITE] = 4, [MT_SYMBOL_BURST] = 2, [MT_SYMBOL_CONTEXT] = 1};
    int64_t support = 0;
    for (int64_t count = (*next)->count; *next < end && (*next)->count == count; ++*next)
        support += weights[mt_symbol_kind_of((*next)->key)];
    return support;
}

/* Counts that are close are one rhythm, with calls that some passes skip or that come outside the
 * loop too. Its count is the highest that has good support. */
static mt_level choose_level(const symbol_tally *first, const symbol_tally *end)
{
    int64_t best = 0;
    for (const symbol_tally *next = first; next < end;) {
        int64_t support = take_support(&next, end);
        best = MAX(best, support);
    }
    const symbol_tally *chosen = first, *next = first;
    while (2 * take_support(&next, end) <= best)
        chosen = next;
    /* A context is another one in the loop's first pass, unless it lies wholly within that. */
    if (mt_symbol_kind_of(chosen->key) == MT_SYMBOL_CONTEXT && chosen > first &&
        chosen[-1].count == chosen->count + 1) {
        int64_t count = chosen[-1].count;
        while (chosen > first && chosen[-1].count == count)
            chosen--;
    }
    mt_level level = {chosen->count,      chosen->key,       chosen->site,
                      chosen->first_call, chosen->last_call, 0};
    for (; next < end && level.other_count == 0; next++)
        if (next->count < chosen->count - 2 && mt_symbol_kind_of(next->key) != MT_SYMBOL_CONTEXT)
            level.other_count = next->count;
    return level;
}

mt_status mt_find_levels(mt_symbol_reader *reader, int64_t run_ns, mt_levels *levels)
{
    search found = {0};
    mt_status status = count_symbols(&found, reader);
    if (status == MT_OK)
        status = list_rhythmic(&found, run_ns);
    levels->count = 0;
    const symbol_tally *rows = found.rhythmic.rows;
    for (size_t first = 0, end = 0;
         status == MT_OK && first < found.rhythmic.count && levels->count < MT_MAX_LEVELS;
         first = end) {
        while (end < found.rhythmic.count && 5 * rows[end].count > 3 * rows[first].count)
            end++;
        levels->rows[levels->count++] = choose_level(&rows[first], &rows[end]);
    }
    mt_hash_free(&found.tallies);
    free(found.rhythmic.rows);
    return status;
}
