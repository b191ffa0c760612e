#include "timeline/loop/levels.h"

#include <string.h>

#include "base/hash_map.h"
#include "base/rows.h"

enum { MOST_SYMBOLS = 1 << 17 };
enum { LEAST_PART_OF_RUN = 20 };           /* a main loop takes a twentieth at least */
enum { HEAVY_PART = 6 };                   /* of a pass's work, in one stretch */
enum { SAME_COUNT = 2 };                   /* calls before or after the loop may add so many */
enum { SURE_COUNT = 8, SURE_SUPPORT = 4 }; /* with less of both, a rhythm may be chance */
enum { FEWEST_EARLIER_STEPS = 10 };
enum { BEFORE, AFTER, SIDES };

typedef struct {
    mt_symbol key;
    int32_t site;
    int64_t count, even_count; /* the second: about as far from the last as that was from its */
    int64_t first_call, last_call, last_distance;
    int64_t last_ns, gaps;
    int64_t covered_ns, longest_ns; /* from each to the next */
    int64_t work_ns[SIDES];         /* in the stretches next to it, from its first to its last */
    int64_t first_compute_ns, last_compute_ns, last_after_ns;
} symbol_tally;

typedef struct {
    mt_mark mark;
    int32_t site;
    mt_symbol symbols[MT_SYMBOL_KINDS];
    int64_t work_ns[SIDES];
} seen_call;

typedef struct {
    MT_HASH_MAP(symbol_tally) tallies;
    MT_ARRAY(symbol_tally) rhythmic; /* the most frequent first */
} search;

static inline void count_symbol(symbol_tally *tally, const seen_call *call)
{
    const mt_mark *mark = &call->mark;
    if (tally->count++ == 0) {
        tally->site = call->site;
        tally->first_call = mark->call;
        tally->first_compute_ns = mark->compute_ns;
    } else {
        int64_t distance = mark->call - tally->last_call;
        int64_t between_ns = mark->gaps == tally->gaps ? mark->end_ns - tally->last_ns : 0;
        tally->even_count +=
            distance <= 2 * tally->last_distance && tally->last_distance <= 2 * distance;
        tally->last_distance = distance;
        tally->covered_ns += between_ns;
        tally->longest_ns = MAX(tally->longest_ns, between_ns);
        tally->work_ns[BEFORE] += call->work_ns[BEFORE];
        tally->work_ns[AFTER] += tally->last_after_ns;
    }
    tally->last_call = mark->call;
    tally->last_ns = mark->end_ns;
    tally->last_compute_ns = mark->compute_ns;
    tally->last_after_ns = call->work_ns[AFTER];
    tally->gaps = mark->gaps;
}

static inline mt_status count_call(search *found, const seen_call *call)
{
    for (int kind = 0; kind < MT_SYMBOL_KINDS; kind++) {
        mt_symbol symbol = call->symbols[kind];
        symbol_tally *tally = symbol ? mt_hash_find(&found->tallies, symbol) : NULL;
        if (!tally && symbol &&
            (kind != MT_SYMBOL_CONTEXT || found->tallies.count < MOST_SYMBOLS) &&
            !(tally = mt_hash_at(&found->tallies, symbol)))
            return mt_fail_memory();
        if (tally)
            count_symbol(tally, call);
    }
    return MT_OK;
}

/* A call is counted once the work after it is known. */
static mt_status count_symbols(search *found, mt_symbol_reader *reader)
{
    seen_call call = {0};
    while (mt_symbol_reader_next(reader)) {
        int64_t work_ns = MAX(reader->mark.compute_ns - call.mark.compute_ns, 0);
        call.work_ns[AFTER] = work_ns;
        MT_TRY(count_call(found, &call));
        call = (seen_call){reader->mark, reader->site, .work_ns[BEFORE] = work_ns};
        memcpy(call.symbols, reader->symbols, sizeof call.symbols);
    }
    return count_call(found, &call);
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

static bool is_context(const symbol_tally *tally)
{
    return mt_symbol_kind_of(tally->key) == MT_SYMBOL_CONTEXT;
}

static int64_t work_beside_ns(const symbol_tally *tally)
{
    return MAX(tally->work_ns[BEFORE], tally->work_ns[AFTER]);
}

/* Every step does the heavy work, whichever calls some steps add or skip. This is the symbol next
 * to most of it, or NULL if the work is in many small stretches. */
static const symbol_tally *find_heavy(const symbol_tally *first, const symbol_tally *end)
{
    const symbol_tally *heavy = NULL;
    for (const symbol_tally *tally = first; tally < end; tally++)
        if (!is_context(tally) && (!heavy || work_beside_ns(tally) > work_beside_ns(heavy)))
            heavy = tally;
    if (!heavy ||
        work_beside_ns(heavy) <= (heavy->last_compute_ns - heavy->first_compute_ns) / HEAVY_PART)
        return NULL;
    /* Further calls are no steps if hardly any work comes with them. */
    for (const symbol_tally *fewer = heavy + 1; fewer < end; fewer++)
        if (!is_context(fewer) && fewer->count < heavy->count - SAME_COUNT &&
            (work_beside_ns(heavy) - work_beside_ns(fewer)) / (heavy->count - fewer->count) <
                work_beside_ns(fewer) / fewer->count / 4)
            heavy = fewer;
    return heavy;
}

/* The first symbol of the highest count that has good support. */
static const symbol_tally *find_supported(const symbol_tally *first, const symbol_tally *end)
{
    int64_t best = 0;
    for (const symbol_tally *next = first; next < end;) {
        int64_t support = take_support(&next, end);
        best = MAX(best, support);
    }
    const symbol_tally *chosen = first, *next = first;
    while (2 * take_support(&next, end) <= best)
        chosen = next;
    return chosen;
}

/* Counts that are close are one rhythm, with calls that some passes skip or add, or that come
 * outside the loop too. The count is 0 if the rhythm may be chance. */
static mt_level choose_level(const symbol_tally *first, const symbol_tally *end)
{
    const symbol_tally *heavy = find_heavy(first, end), *near_end = end;
    while (heavy && first->count > heavy->count + SAME_COUNT)
        first++;
    while (heavy && near_end[-1].count < heavy->count - SAME_COUNT)
        near_end--;
    const symbol_tally *chosen = find_supported(first, near_end), *next = chosen;
    if (take_support(&next, end) < SURE_SUPPORT && chosen->count < SURE_COUNT && is_context(chosen))
        return (mt_level){0};
    /* A context is another one in the loop's first pass, unless it lies wholly within that. */
    if (is_context(chosen) && chosen > first && chosen[-1].count == chosen->count + 1) {
        int64_t count = chosen[-1].count;
        while (chosen > first && chosen[-1].count == count)
            chosen--;
    }
    mt_level level = {chosen->count, chosen->key, chosen->site, chosen->first_call,
                      .last_call = chosen->last_call};
    for (size_t count = 0; next < end && count < MT_COUNT(level.other_counts); next++)
        if (next->count < chosen->count - SAME_COUNT && !is_context(next) &&
            (count == 0 || level.other_counts[count - 1] != next->count))
            level.other_counts[count++] = next->count;
    return level;
}

static int64_t find_earlier_loop_ns(search *found, const mt_level *level)
{
    double longest_ns = 0;
    MT_HASH_EACH (tally, &found->tallies)
        if (tally->count >= FEWEST_EARLIER_STEPS && tally->last_call < level->first_call)
            longest_ns = MAX(longest_ns, rhythm_ns(tally));
    return (int64_t)longest_ns;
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
        mt_level level = choose_level(&rows[first], &rows[end]);
        const symbol_tally *site =
            mt_hash_find(&found.tallies, mt_symbol_of((uint64_t)level.site, MT_SYMBOL_SITE));
        level.site_count = site ? site->count : level.count;
        level.earlier_loop_ns = find_earlier_loop_ns(&found, &level);
        if (level.count)
            levels->rows[levels->count++] = level;
    }
    mt_hash_free(&found.tallies);
    free(found.rhythmic.rows);
    return status;
}
