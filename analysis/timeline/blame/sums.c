#include "timeline/blame/sums.h"

#include "base/rows.h"

enum { MOST_ROWS = 1 << 19 };

static int magnitude_of(const mt_wait_sum *row)
{
    return 63 - __builtin_clzll((uint64_t)(row->direct_ns + row->chained_ns) | 1);
}

static bool add_under(mt_wait_sums *sums, mt_origin origin, const mt_wait_sum *row)
{
    mt_wait_sum *sum = mt_hash_at(&sums->rows, {origin, row->key.waiter, row->key.kind});
    if (sum) {
        sum->direct_ns += row->direct_ns;
        sum->chained_ns += row->chained_ns;
    }
    return sum;
}

/* Without its origin, a row says only who waited, or where. */
static bool lump(mt_wait_sums *sums)
{
    size_t counts[64] = {0};
    MT_HASH_EACH (row, &sums->rows)
        counts[magnitude_of(row)]++;
    int largest = 0;
    for (size_t lumped = counts[0]; 2 * lumped < sums->rows.count;)
        lumped += counts[++largest];
    mt_wait_sums kept = {0};
    MT_HASH_EACH (row, &sums->rows) {
        bool stays = magnitude_of(row) > largest;
        if (!add_under(&kept, stays ? row->key.origin : mt_origin_somewhere_on(-1), row)) {
            mt_hash_free(&kept.rows);
            return false;
        }
    }
    mt_hash_free(&sums->rows);
    *sums = (mt_wait_sums){kept.rows, 2 * kept.rows.count};
    return true;
}

mt_wait_sum *mt_wait_sums_begin(mt_wait_sums *sums, mt_wait_key key)
{
    if (sums->rows.count >= MAX(sums->limit, MOST_ROWS) && !lump(sums))
        return NULL;
    return mt_hash_at(&sums->rows, key);
}

static int compare_waits(const void *left, const void *right)
{
    const mt_wait_row *a = left, *b = right;
    if (a->rank != b->rank)
        return MT_ORDER(a->rank, b->rank);
    return a->kind != b->kind ? MT_ORDER(a->kind, b->kind) : MT_ORDER(a->cause_rank, b->cause_rank);
}

mt_status mt_wait_sums_list_waits(const mt_wait_sums *sums, mt_timeline *result)
{
    MT_HASH_EACH (row, &sums->rows)
        MT_TRY(MT_APPEND(&result->waits, row->key.waiter, row->key.kind, row->key.origin.rank,
                         row->direct_ns));
    MT_SORT(&result->waits, compare_waits);
    return MT_OK;
}

static int compare_origins(const void *left, const void *right)
{
    const mt_origin_row *a = left, *b = right;
    const int orders[] = {
        MT_ORDER(b->direct_ns + b->chained_ns, a->direct_ns + a->chained_ns),
        MT_ORDER(a->cause_rank, b->cause_rank),
        MT_ORDER((uint32_t)a->region, (uint32_t)b->region), /* -1 comes last */
        MT_ORDER(a->site_after, b->site_after),
        MT_ORDER((uint32_t)a->site_before, (uint32_t)b->site_before),
        MT_ORDER(a->waiting_site, b->waiting_site),
        MT_ORDER(a->kind, b->kind),
    };
    for (size_t i = 0; i < MT_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static mt_origin in_job_rows(const mt_ranks *ranks, mt_origin own)
{
    if (own.rank < 0)
        return own;
    return (mt_origin){own.rank, mt_rank_job_site(ranks, own.rank, own.site_before),
                       mt_rank_job_site(ranks, own.rank, own.site_after),
                       mt_rank_job_region(ranks, own.rank, own.region)};
}

/* Several of a rank's sites may be one of the job's. */
static mt_status list_renamed(const mt_wait_sums *sums, const mt_ranks *ranks,
                              mt_wait_sums *renamed, mt_timeline *result)
{
    MT_HASH_EACH (row, &sums->rows)
        if (!add_under(renamed, in_job_rows(ranks, row->key.origin), row))
            return mt_fail_memory();
    MT_HASH_EACH (row, &renamed->rows) {
        const mt_origin *origin = &row->key.origin;
        MT_TRY(MT_APPEND(&result->origins, origin->rank, origin->site_before, origin->site_after,
                         origin->region, row->key.waiter, row->key.kind, row->direct_ns,
                         row->chained_ns));
    }
    MT_SORT(&result->origins, compare_origins);
    return MT_OK;
}

mt_status mt_wait_sums_list_origins(const mt_wait_sums *sums, const mt_ranks *ranks,
                                    mt_timeline *result)
{
    mt_wait_sums renamed = {0};
    mt_status status = list_renamed(sums, ranks, &renamed, result);
    mt_hash_free(&renamed.rows);
    return status;
}
