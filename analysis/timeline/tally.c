#include <stdlib.h>

#include "timeline/blame.h"

static int magnitude_of(const mt_ledger_entry *entry)
{
    return 63 - __builtin_clzll((uint64_t)(entry->sums[0] + entry->sums[1]) | 1);
}

/* Without its cause, a row says only who waited, or where. */
mt_status mt_tally_lump(mt_tally *tally)
{
    size_t counts[64] = {0};
    MT_LEDGER_EACH (entry, &tally->ledger)
        counts[magnitude_of(entry)]++;
    int largest = 0;
    for (size_t lumped = counts[0]; 2 * lumped < tally->ledger.count;)
        lumped += counts[++largest];
    mt_ledger kept = {0};
    MT_LEDGER_EACH (entry, &tally->ledger) {
        mt_ledger_key lumped = {-1, -1, entry->key.c, entry->key.d};
        mt_ledger_entry *sum =
            mt_ledger_at(&kept, magnitude_of(entry) > largest ? entry->key : lumped);
        if (!sum) {
            free(kept.slots);
            return mt_fail_memory();
        }
        sum->sums[0] += entry->sums[0];
        sum->sums[1] += entry->sums[1];
    }
    free(tally->ledger.slots);
    *tally = (mt_tally){kept, 2 * kept.count};
    return MT_OK;
}

static int compare_waits(const void *left, const void *right)
{
    const mt_wait_row *a = left, *b = right;
    int order = MT_ORDER(mt_pair(a->rank, a->kind), mt_pair(b->rank, b->kind));
    return order ? order : MT_ORDER(a->cause_rank, b->cause_rank);
}

static int compare_origins(const void *left, const void *right)
{
    const mt_origin_row *a = left, *b = right;
    const int orders[] = {
        MT_ORDER(b->direct_ns + b->chained_ns, a->direct_ns + a->chained_ns),
        MT_ORDER(mt_pair(a->cause_rank, a->region), mt_pair(b->cause_rank, b->region)),
        MT_ORDER(mt_pair(a->site_after, a->site_before), mt_pair(b->site_after, b->site_before)),
        MT_ORDER(mt_pair(a->waiting_site, a->kind), mt_pair(b->waiting_site, b->kind)),
    };
    for (size_t i = 0; i < MT_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/* Several of a rank's sites may be one of the job's. */
static mt_status rename_origins(const mt_blame *blame, mt_ledger *renamed)
{
    const mt_merge *merge = blame->merge;
    MT_LEDGER_EACH (entry, &blame->origins.ledger) {
        mt_ledger_key key = entry->key;
        int32_t rank = mt_pair_low(key.a), region = mt_pair_high(key.a);
        if (rank >= 0) {
            const mt_timeline_rank *given = &merge->input->ranks[rank];
            key.a =
                mt_pair((size_t)region < given->region_count ? given->regions[region] : -1, rank);
            key.b = mt_pair(mt_merge_site(merge, rank, mt_pair_high(key.b)),
                            mt_merge_site(merge, rank, mt_pair_low(key.b)));
        }
        mt_ledger_entry *sum = mt_ledger_at(renamed, key);
        if (!sum)
            return mt_fail_memory();
        sum->sums[0] += entry->sums[0];
        sum->sums[1] += entry->sums[1];
    }
    return MT_OK;
}

static mt_status list_origins(const mt_ledger *origins, mt_timeline *result)
{
    MT_LEDGER_EACH (entry, origins) {
        mt_origin_row *row = mt_array_push(&result->origins);
        if (!row)
            return mt_fail_memory();
        *row = (mt_origin_row){.cause_rank = mt_pair_low(entry->key.a),
                               .site_before = mt_pair_high(entry->key.b),
                               .site_after = mt_pair_low(entry->key.b),
                               .region = mt_pair_high(entry->key.a),
                               .waiting_site = entry->key.c,
                               .kind = entry->key.d,
                               .direct_ns = entry->sums[0],
                               .chained_ns = entry->sums[1]};
    }
    MT_SORT(&result->origins, compare_origins);
    return MT_OK;
}

mt_status mt_tally_list(const mt_blame *blame)
{
    mt_timeline *result = blame->merge->result;
    MT_LEDGER_EACH (entry, &blame->waits.ledger) {
        mt_wait_row *row = mt_array_push(&result->waits);
        if (!row)
            return mt_fail_memory();
        *row = (mt_wait_row){entry->key.c, entry->key.d, mt_pair_low(entry->key.a), entry->sums[0]};
    }
    MT_SORT(&result->waits, compare_waits);
    mt_ledger renamed = {0};
    mt_status status = rename_origins(blame, &renamed);
    if (status == MT_OK)
        status = list_origins(&renamed, result);
    free(renamed.slots);
    return status;
}
