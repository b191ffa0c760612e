#include "timeline/replay/balance.h"

#include "base/hash_map.h"
#include "base/rows.h"
#include "timeline/engine/shuffle_reader.h"
#include "timeline/replay/work.h"

enum { WHOLE_RANK = -2 }; /* in place of both sites */
enum { MOST_SCALE = 16 };

typedef struct {
    struct {
        int32_t kind, group, site_before, site_after;
    } key;
    double ns, count;
} mean;
typedef MT_HASH_MAP(mean) means;

static mean *mean_of(means *all, int32_t kind, int32_t group, int32_t site_before,
                     int32_t site_after)
{
    return mt_hash_at(all,
                      {kind, kind == MT_BALANCE_OVER_ALL ? 0 : group, site_before, site_after});
}

static mt_status add_work(means *all, int32_t group, const mt_stretch_total *total)
{
    for (int32_t kind = 0; kind < MT_BALANCE_COUNT; kind++) {
        mean *sum = mean_of(all, kind, group, total->site_before, total->site_after);
        if (!sum)
            return mt_fail_memory();
        sum->ns += total->work_ns - (kind == MT_BALANCE_SPED ? total->sped_ns : 0);
        sum->count += total->count;
    }
    return MT_OK;
}

static mt_status read_rank(means *all, int32_t group, mt_shuffle_reader *totals,
                           mt_balanced_stretches *own)
{
    mt_stretch_total whole = {0, WHOLE_RANK, WHOLE_RANK, .count = 1};
    for (const mt_stretch_total *total; (total = mt_shuffle_next(totals, mt_stretch_total));) {
        mt_balanced_stretch *stretch = mt_array_at(own, (size_t)total->stretch);
        if (!stretch)
            return mt_fail_memory();
        *stretch = (mt_balanced_stretch){total->site_before, total->site_after, total->count,
                                         .call_ns = total->call_ns};
        whole.work_ns += total->work_ns;
        whole.sped_ns += total->sped_ns;
        MT_TRY(add_work(all, group, total));
    }
    return own->count ? add_work(all, group, &whole) : MT_OK;
}

/* All the means that it asks for are there. */
static void balance_rank(means *all, int32_t kind, int32_t group, mt_balanced_stretches *own)
{
    double own_ns = 0, call_ns = 0;
    MT_EACH (stretch, own) {
        if (stretch->count == 0)
            continue;
        const mean *sum = mean_of(all, kind, group, stretch->site_before, stretch->site_after);
        stretch->ns[kind] = sum->ns / sum->count;
        own_ns += stretch->ns[kind] * stretch->count;
        call_ns += stretch->call_ns;
    }
    if (own->count == 0)
        return;
    const mean *whole = mean_of(all, kind, group, WHOLE_RANK, WHOLE_RANK);
    double due_ns = whole->ns / whole->count;
    MT_EACH (stretch, own) {
        if (due_ns > MOST_SCALE * own_ns && call_ns > 0 && stretch->count > 0)
            stretch->ns[kind] += (due_ns - own_ns) * stretch->call_ns / call_ns / stretch->count;
        else if (own_ns > 0)
            stretch->ns[kind] *= due_ns / own_ns;
    }
}

mt_status mt_balance_stretches(const mt_ranks *ranks, mt_shuffle *totals,
                               mt_balanced_stretches *by_rank)
{
    means all = {0};
    mt_status status = MT_OK;
    for (int32_t rank = 0; status == MT_OK && rank < ranks->count; rank++) {
        mt_shuffle_reader reader = mt_shuffle_reader_open(totals, rank);
        status = read_rank(&all, ranks->given[rank].group, &reader, &by_rank[rank]);
        mt_shuffle_reader_close(&reader);
    }
    for (int32_t rank = 0; status == MT_OK && rank < ranks->count; rank++)
        for (int32_t kind = 0; kind < MT_BALANCE_COUNT; kind++)
            balance_rank(&all, kind, ranks->given[rank].group, &by_rank[rank]);
    mt_hash_free(&all);
    return status == MT_OK ? mt_shuffle_status(totals) : status;
}
