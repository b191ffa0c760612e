#include "timeline/culprits/culprits.h"

#include <math.h>

#include "base/rows.h"
#include "timeline/contrast/rounding.h"

enum { SIGMAS = 2 };
enum { FINEST_PART = 50000 }; /* of all waiting: a smaller share of a charge gets no row */

typedef struct {
    struct {
        int32_t rank, frame;
        uint8_t state, phase, kind, across_groups;
    } key;
    int64_t wait_ns;
} culprit_sum;

typedef struct {
    double preempted_ns[MT_SIDE_COUNT];
    mt_code_shares shares; /* of a pool, once it is asked */
} delay_parts;

typedef struct {
    mt_delays *delays;
    const mt_frame_order *order;
    delay_parts *by_delay;
    mt_code_shares shares; /* of the delay at hand */
    MT_ARRAY(mt_charge) charges;
    const mt_charge *charge;
    MT_HASH_MAP(culprit_sum) sums;
} listing;

/* Splits the two sides' compute times into what was preempted, and the rest, which it leaves in the
 * delay. In short steps preemption cannot be placed, but its absence can: the samples of running
 * code say how much of the difference that was. */
static void take_out_preemption(const mt_delays *all, mt_delay *delay, mt_contrast_rows rows,
                                double preempted_ns[MT_SIDE_COUNT])
{
    double *covered_ns = delay->covered_ns, shares[MT_SIDE_COUNT];
    const double *running_ns = delay->running_ns;
    for (int side = 0; side < MT_SIDE_COUNT; side++) {
        double seen_ns = mt_contrast_sampled_ns(rows, side);
        shares[side] = seen_ns > 0 ? seen_ns / (seen_ns + running_ns[side]) : 0;
    }
    double amount_ns = covered_ns[MT_SIDE_MORE] - covered_ns[MT_SIDE_LESS];
    double most_ns = fmin((double)all->ranks->facts[delay->key.rank].preempted_ns *
                              covered_ns[MT_SIDE_MORE] / fmax(delay->distinct_ns, 1),
                          amount_ns);
    double code_ns = running_ns[MT_SIDE_MORE] - running_ns[MT_SIDE_LESS];
    double excess_ns = code_ns > SIGMAS * sqrt(delay->variance)
                           ? fmin(fmax(amount_ns - code_ns, 0), most_ns)
                           : most_ns;
    preempted_ns[MT_SIDE_LESS] = fmin(fmax(covered_ns[MT_SIDE_LESS] - running_ns[MT_SIDE_LESS], 0),
                                      shares[MT_SIDE_LESS] * covered_ns[MT_SIDE_LESS]);
    preempted_ns[MT_SIDE_MORE] = preempted_ns[MT_SIDE_LESS] + excess_ns;
    for (int side = 0; side < MT_SIDE_COUNT; side++)
        covered_ns[side] -= preempted_ns[side];
}

/* A pool gets its delays' times and samples, without preemption. */
static mt_status fill_pools(listing *list)
{
    mt_delays *all = list->delays;
    MT_TRY(mt_contrasts_list(&all->preemption, list->order));
    for (int32_t number = 0; number < (int32_t)all->delays.count; number++) {
        mt_delay *delay = &all->delays.rows[number];
        if (delay->pool < 0)
            continue;
        take_out_preemption(all, delay, mt_contrasts_find(&all->preemption, number),
                            list->by_delay[number].preempted_ns);
        for (int side = 0; side < MT_SIDE_COUNT; side++)
            all->delays.rows[delay->pool].covered_ns[side] += delay->covered_ns[side];
    }
    MT_TRY(mt_contrasts_list(&all->work, list->order));
    size_t kept = 0;
    MT_EACH (row, &all->work.rows) {
        mt_contrast_key key = row->key;
        int32_t pool = all->delays.rows[key.contrast].pool;
        key.contrast = pool >= 0 ? pool : key.contrast;
        for (int side = 0; side < MT_SIDE_COUNT; side++)
            MT_TRY(mt_contrasts_add(&all->work, key, side, row->ns[side], row->squares[side]));
        if (pool >= 0)
            all->work.rows.rows[kept++] = *row;
    }
    all->work.rows.count = kept;
    return mt_contrasts_list(&all->work, list->order);
}

static mt_status add_pooled(listing *list, int32_t pool, double amount_ns)
{
    mt_code_shares *shares = &list->by_delay[pool].shares;
    const double *covered_ns = list->delays->delays.rows[pool].covered_ns;
    if (!shares->count)
        MT_TRY(mt_contrast_explain(mt_contrasts_find(&list->delays->work, pool), list->order,
                                   covered_ns, MT_DOING_USER, shares));
    double scale = amount_ns / (covered_ns[MT_SIDE_MORE] - covered_ns[MT_SIDE_LESS]);
    MT_EACH (share, shares)
        MT_TRY(MT_APPEND(&list->shares, share->frame, share->state, share->ns * scale));
    return MT_OK;
}

static mt_status explain_work(listing *list, int32_t number)
{
    const mt_delays *all = list->delays;
    const mt_delay *delay = &all->delays.rows[number];
    mt_contrast_rows work = mt_contrasts_find(&all->work, number);
    MT_TRY(mt_contrast_explain(mt_contrasts_find(&all->preemption, number), list->order,
                               list->by_delay[number].preempted_ns, MT_DOING_PREEMPTED,
                               &list->shares));
    double amount_ns = delay->covered_ns[MT_SIDE_MORE] - delay->covered_ns[MT_SIDE_LESS];
    if (amount_ns < 1)
        return MT_OK;
    if (!mt_contrast_can_explain(work, delay->covered_ns))
        return add_pooled(list, delay->pool, amount_ns);
    return mt_contrast_explain(work, list->order, delay->covered_ns, MT_DOING_USER, &list->shares);
}

static mt_status explain(listing *list, int32_t number)
{
    mt_code_shares *shares = &list->shares;
    shares->count = 0;
    if (number < 0)
        return MT_OK;
    const mt_delay *delay = &list->delays->delays.rows[number];
    MT_TRY(explain_work(list, number));
    mt_contrast_rows calls = mt_contrasts_find(&list->delays->calls, number);
    for (const mt_contrast_row *row = calls.first; row < calls.end; row++)
        MT_TRY(MT_APPEND(shares, row->key.frame, MT_DOING_MPI, row->ns[MT_SIDE_MORE]));
    if (delay->mpi_ns > 0)
        MT_TRY(MT_APPEND(shares, MT_NO_FRAME, MT_DOING_MPI, delay->mpi_ns));
    if (delay->mpi_preempted_ns > 0)
        MT_TRY(MT_APPEND(shares, MT_NO_FRAME, MT_DOING_PREEMPTED, delay->mpi_preempted_ns));
    mt_code_shares_sort(shares);
    return MT_OK;
}

static mt_status add_culprit(void *context, int32_t frame, int32_t state, int64_t wait_ns)
{
    listing *list = context;
    const mt_charge *charge = list->charge;
    int32_t delay = charge->key.delay;
    int32_t phase = delay < 0 ? MT_PHASE_STEADY : list->delays->delays.rows[delay].key.phase;
    culprit_sum *sum =
        mt_hash_at(&list->sums, {charge->key.rank, frame, (uint8_t)state, (uint8_t)phase,
                                 (uint8_t)charge->key.kind, (uint8_t)charge->key.across_groups});
    if (!sum)
        return mt_fail_memory();
    sum->wait_ns = mt_plus(sum->wait_ns, wait_ns);
    return MT_OK;
}

static int compare_charges(const void *left, const void *right)
{
    const mt_charge *a = left, *b = right;
    return a->key.delay != b->key.delay ? MT_ORDER(a->key.delay, b->key.delay)
                                        : memcmp(&a->key, &b->key, sizeof a->key);
}

static int compare_culprits(const void *left, const void *right)
{
    const mt_culprit_row *a = left, *b = right;
    const int orders[] = {MT_ORDER(b->wait_ns, a->wait_ns), MT_ORDER(a->cause_rank, b->cause_rank),
                          MT_ORDER(a->frame, b->frame),     MT_ORDER(a->state, b->state),
                          MT_ORDER(a->phase, b->phase),     MT_ORDER(a->kind, b->kind)};
    for (size_t i = 0; i < MT_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return MT_ORDER(a->across_groups, b->across_groups);
}

static mt_status share_charges(listing *list, mt_timeline *result)
{
    mt_rounding rounding = {result->totals.wait_ns / FINEST_PART, 0, add_culprit, list};
    MT_TRY(fill_pools(list));
    MT_TRY(mt_contrasts_list(&list->delays->calls, list->order));
    MT_HASH_EACH (charge, &list->delays->charges)
        MT_TRY(MT_APPEND(&list->charges, charge->key, charge->wait_ns));
    MT_SORT(&list->charges, compare_charges);
    MT_EACH (charge, &list->charges) {
        if (!list->charge || list->charge->key.delay != charge->key.delay)
            MT_TRY(explain(list, charge->key.delay));
        list->charge = charge;
        MT_TRY(mt_round_shares(&rounding, &list->shares, charge->wait_ns));
    }
    MT_HASH_EACH (sum, &list->sums)
        MT_TRY(MT_APPEND(&result->culprits, sum->key.rank, sum->key.frame, sum->key.state,
                         sum->key.phase, sum->key.kind, sum->key.across_groups,
                         .wait_ns = sum->wait_ns));
    MT_SORT(&result->culprits, compare_culprits);
    return MT_OK;
}

mt_status mt_list_culprits(mt_delays *delays, const mt_frame_order *order, mt_timeline *result)
{
    listing list = {delays, order,
                    .by_delay = calloc(delays->delays.count + 1, sizeof *list.by_delay)};
    mt_status status = list.by_delay && mt_table_mark_measured(&result->culprits)
                           ? share_charges(&list, result)
                           : mt_fail_memory();
    for (size_t i = 0; list.by_delay && i < delays->delays.count; i++)
        free(list.by_delay[i].shares.rows);
    free(list.by_delay);
    free(list.shares.rows);
    free(list.charges.rows);
    mt_hash_free(&list.sums);
    return status;
}
