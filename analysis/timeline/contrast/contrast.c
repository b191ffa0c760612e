#include "timeline/contrast/contrast.h"

#include <math.h>

#include "base/bisect.h"
#include "base/rows.h"
#include "timeline/contrast/descent.h"
#include "trace/code.h"

static int compare_rows(const void *left, const void *right)
{
    const mt_contrast_row *a = left, *b = right;
    if (a->key.contrast != b->key.contrast)
        return MT_ORDER(a->key.contrast, b->key.contrast);

    return a->key.state != b->key.state ? MT_ORDER(a->key.state, b->key.state)
                                        : MT_ORDER(a->place, b->place);
}

mt_status mt_contrasts_list(mt_contrasts *all, const mt_frame_order *order)
{
    MT_HASH_EACH (sum, &all->sums) {

        MT_TRY(MT_APPEND(&all->rows, sum->key, mt_frame_place(order, sum->key.frame),
                         {(float)sum->ns[0], (float)sum->ns[1]},
                         {(float)sum->squares[0], (float)sum->squares[1]}));
    }
    mt_hash_free(&all->sums);
    MT_SORT(&all->rows, compare_rows);
    return MT_OK;
}

void mt_contrasts_free(mt_contrasts *all)
{
    mt_hash_free(&all->sums);
    free(all->rows.rows);
}

static mt_contrast_row *first_from(const mt_contrasts *all, int32_t contrast)
{
    const mt_contrast_row least = {.key = {contrast, .state = -1}};
    size_t low = MT_BISECT(i, 0, all->rows.count, compare_rows(&all->rows.rows[i], &least) < 0);
    return all->rows.count ? &all->rows.rows[low] : NULL;
}

mt_contrast_rows mt_contrasts_find(const mt_contrasts *all, int32_t contrast)
{
    return (mt_contrast_rows){first_from(all, contrast), first_from(all, contrast + 1)};
}

double mt_contrast_sampled_ns(mt_contrast_rows rows, int side)
{
    double sum_ns = 0;
    for (const mt_contrast_row *row = rows.first; row < rows.end; row++)
        sum_ns += row->ns[side];
    return sum_ns;
}

/* What brings each side's samples to the time that it covers. */
static void find_scales(mt_contrast_rows rows, const double covered_ns[MT_SIDE_COUNT],
                        double scales[MT_SIDE_COUNT])
{
    for (int side = 0; side < MT_SIDE_COUNT; side++) {
        double sum_ns = mt_contrast_sampled_ns(rows, side);
        scales[side] = sum_ns > 0 ? covered_ns[side] / sum_ns : 0;
    }
}

bool mt_contrast_can_explain(mt_contrast_rows rows, const double covered_ns[MT_SIDE_COUNT])
{
    double scales[MT_SIDE_COUNT], variance = 0;
    double amount_ns = covered_ns[MT_SIDE_MORE] - covered_ns[MT_SIDE_LESS];
    find_scales(rows, covered_ns, scales);
    for (const mt_contrast_row *row = rows.first; row < rows.end; row++)
        for (int side = 0; side < MT_SIDE_COUNT; side++)
            variance += row->squares[side] * scales[side] * scales[side];
    return scales[MT_SIDE_MORE] > 0 && amount_ns * amount_ns >= variance;
}

typedef struct {
    struct {
        int32_t routine, state;
    } key;
    double excess_ns;    /* on the paths that have more */
    double elsewhere_ns; /* of the other side, on paths that only it took */
    double elsewhere_squares;
} routine_sum;
typedef MT_HASH_MAP(routine_sum) routine_sums;

static routine_sum *routine_of(routine_sums *routines, const mt_frame_order *order,
                               const mt_contrast_row *row)
{
    return mt_hash_at(routines,
                      {mt_frame_routine_row(order->input, row->key.frame), row->key.state});
}

/* A routine that both sides run is no excess, even if they reach it by different paths. */
static mt_status cancel_by_routine(mt_contrast_rows rows, const mt_frame_order *order,
                                   routine_sums *routines)
{
    for (mt_contrast_row *row = rows.first; row < rows.end; row++) {
        routine_sum *sum = routine_of(routines, order, row);
        if (!sum)
            return mt_fail_memory();
        sum->excess_ns += fmaxf(row->ns[MT_SIDE_MORE] - row->ns[MT_SIDE_LESS], 0);
        if (row->ns[MT_SIDE_MORE] > 0)
            continue;
        sum->elsewhere_ns += row->ns[MT_SIDE_LESS];
        sum->elsewhere_squares += row->squares[MT_SIDE_LESS];
    }
    for (mt_contrast_row *row = rows.first; row < rows.end; row++) {
        const routine_sum *sum = routine_of(routines, order, row);
        if (sum->excess_ns <= 0)
            continue;
        double share = fmaxf(row->ns[MT_SIDE_MORE] - row->ns[MT_SIDE_LESS], 0) / sum->excess_ns;
        if (row->ns[MT_SIDE_MORE] <= 0)
            row->ns[MT_SIDE_LESS] = row->squares[MT_SIDE_LESS] = 0;
        row->ns[MT_SIDE_LESS] += (float)(share * sum->elsewhere_ns);
        row->squares[MT_SIDE_LESS] += (float)(share * sum->elsewhere_squares);
    }
    return MT_OK;
}

mt_status mt_contrast_explain(mt_contrast_rows rows, const mt_frame_order *order,
                              const double covered_ns[MT_SIDE_COUNT], int32_t state,
                              mt_code_shares *shares)
{
    double scales[MT_SIDE_COUNT], amount_ns = covered_ns[MT_SIDE_MORE] - covered_ns[MT_SIDE_LESS];
    find_scales(rows, covered_ns, scales);
    if (amount_ns <= 0)
        return MT_OK;
    if (scales[MT_SIDE_MORE] <= 0)
        return MT_APPEND(shares, MT_NO_FRAME, state, amount_ns);
    for (mt_contrast_row *row = rows.first; row < rows.end; row++)
        for (int side = 0; side < MT_SIDE_COUNT; side++) {
            row->ns[side] *= (float)scales[side];
            row->squares[side] *= (float)(scales[side] * scales[side]);
        }
    routine_sums routines = {0};
    mt_status status = cancel_by_routine(rows, order, &routines);
    mt_hash_free(&routines);
    return status == MT_OK ? mt_descend(rows, order, amount_ns, shares) : status;
}
