#include "timeline/replay/balance.h"

#include "base/hash_map.h"
#include "base/rows.h"
#include "timeline/engine/shuffle_reader.h"
#include "timeline/replay/work.h"

enum { WHOLE_RANK = -2 }; /* in place of both sites */
enum { MOST_SCALE = 16 };
#define OWN_FACTOR 1.2

typedef struct {
    struct {
        int32_t kind, group, site_before, site_after;
    } key;
    double ns, count;
    double most_ns; /* the longest of the ranks' own means */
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
        sum->most_ns = MAX(sum->most_ns, total->count > 0 ? total->work_ns / total->count : 0);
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
                                         total->work_ns, .call_ns = total->call_ns};
        whole.work_ns += total->work_ns;
        whole.sped_ns += total->sped_ns;
        MT_TRY(add_work(all, group, total));
    }
    return own->count ? add_work(all, group, &whole) : MT_OK;
}

/* What a rank's stretches add up to, once each has its mean. */
typedef struct {
    double all_ns;
    double own_ns;   /* in those that the rest of its group has far fewer of */
    double slack_ns; /* that it would still wait after them */
    double own_slack_ns;
} rank_sums;

static double slack_ns(means *all, int32_t kind, int32_t group, const mt_balanced_stretch *stretch)
{
    const mean *sum = mean_of(all, kind, group, stretch->site_before, stretch->site_after);
    return MAX(stretch->call_ns + stretch->work_ns - sum->most_ns * stretch->count, 0);
}

static bool is_own(means *all, int32_t kind, int32_t group, const mt_balanced_stretch *stretch)
{
    return stretch->count * mean_of(all, kind, group, WHOLE_RANK, WHOLE_RANK)->count >
           OWN_FACTOR * mean_of(all, kind, group, stretch->site_before, stretch->site_after)->count;
}

/* All the means that it asks for are there. */
static rank_sums take_means(means *all, int32_t kind, int32_t group, mt_balanced_stretches *own)
{
    rank_sums sums = {0};
    MT_EACH (stretch, own) {
        if (stretch->count == 0)
            continue;
        const mean *sum = mean_of(all, kind, group, stretch->site_before, stretch->site_after);
        stretch->ns[kind] = sum->ns / sum->count;
        double ns = stretch->ns[kind] * stretch->count;
        sums.all_ns += ns;
        sums.slack_ns += slack_ns(all, kind, group, stretch);
        if (!is_own(all, kind, group, stretch))
            continue;
        sums.own_ns += ns;
        sums.own_slack_ns += slack_ns(all, kind, group, stretch);
    }
    return sums;
}

/* Between groups it is cores that move, and so a rank's work keeps its shape if it has any. */
static void balance_rank(means *all, int32_t kind, int32_t group, mt_balanced_stretches *own)
{
    if (own->count == 0)
        return;
    rank_sums sums = take_means(all, kind, group, own);
    const mean *whole = mean_of(all, kind, group, WHOLE_RANK, WHOLE_RANK);
    double due_ns = whole->ns / whole->count, more_ns = due_ns - sums.all_ns;
    bool is_in_group = kind != MT_BALANCE_OVER_ALL;
    bool fills_waits =
        more_ns > 0 && sums.slack_ns > 0 && (is_in_group || due_ns > MOST_SCALE * sums.all_ns);
    MT_EACH (stretch, own) {
        if (stretch->count == 0)
            continue;
        if (fills_waits && sums.own_slack_ns > more_ns)
            stretch->ns[kind] += is_own(all, kind, group, stretch) * more_ns *
                                 slack_ns(all, kind, group, stretch) / sums.own_slack_ns /
                                 stretch->count;
        else if (fills_waits)
            stretch->ns[kind] +=
                more_ns * slack_ns(all, kind, group, stretch) / sums.slack_ns / stretch->count;
        else if (is_in_group && more_ns < 0 && sums.own_ns > -more_ns)
            stretch->ns[kind] *= is_own(all, kind, group, stretch) ? 1 + more_ns / sums.own_ns : 1;
        else if (sums.all_ns > 0)
            stretch->ns[kind] *= due_ns / sums.all_ns;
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
