#include "timeline/contrast/rounding.h"

#include "base/rows.h"
#include "trace/code.h"

static int compare_shares(const void *left, const void *right)
{
    const mt_code_share *a = left, *b = right;
    if (a->ns != b->ns)
        return MT_ORDER(b->ns, a->ns);
    return a->frame != b->frame ? MT_ORDER(a->frame, b->frame) : MT_ORDER(a->state, b->state);
}

void mt_code_shares_sort(mt_code_shares *shares)
{
    MT_SORT(shares, compare_shares);
}

/* From 0 up to 1, and evenly spread however few are drawn. */
static double draw(mt_rounding *rounding)
{
    return (double)(++rounding->draws * UINT64_C(0x9e3779b97f4a7c15) >> 11) * 0x1p-53;
}

mt_status mt_round_shares(mt_rounding *rounding, const mt_code_shares *shares, int64_t amount_ns)
{
    double left = 0;
    MT_EACH (share, shares)
        left += share->ns;
    if (amount_ns <= 0)
        return MT_OK;
    if (!(left > 0))
        return rounding->take(rounding->context, MT_NO_FRAME, MT_DOING_USER, amount_ns);
    const mt_code_share *share = shares->rows, *last = share + shares->count - 1;
    for (double scale = (double)amount_ns / left; share < last; share++) {
        int64_t ns = MIN((int64_t)(share->ns * scale + 0.5), amount_ns);
        if (ns < MAX(rounding->least_ns, 1))
            break;
        MT_TRY(rounding->take(rounding->context, share->frame, share->state, ns));
        amount_ns -= ns;
        left -= share->ns;
    }
    for (left *= draw(rounding); share < last && left >= share->ns; share++)
        left -= share->ns;
    return amount_ns ? rounding->take(rounding->context, share->frame, share->state, amount_ns)
                     : MT_OK;
}
