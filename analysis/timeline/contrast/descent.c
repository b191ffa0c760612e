#include "timeline/contrast/descent.h"

#include <math.h>

#include "base/rows.h"

enum { SIGMAS = 2 }; /* by which a difference must stand out */
enum { MOST_FORKS = 256 };

typedef struct {
    const mt_frame_order *order;
    double sampled_ns; /* of both sides */
    mt_code_shares *shares;
} descent;

/* The rows of one state, or of one frame and all below it. */
typedef struct {
    mt_contrast_rows rows;
    double own_ns, excess_ns, noise_ns;
} branch;

/* Where the rows part: by state, or else below this frame. */
typedef struct {
    bool is_by_state;
    int32_t frame;
    mt_contrast_row *end;
} parting;

static int32_t parent_of(const descent *way, int32_t frame)
{
    return way->order->input->frame_parents[frame];
}

static parting find_parting(const descent *way, mt_contrast_rows rows)
{
    const mt_contrast_key *first = &rows.first->key, *last = &rows.end[-1].key;
    int32_t frame = first->frame;
    while (!mt_frame_holds(way->order, frame, last->frame))
        frame = parent_of(way, frame);
    return (parting){first->state != last->state, frame, rows.end};
}

static mt_contrast_row *branch_end(const descent *way, const parting *at, mt_contrast_row *first)
{
    mt_contrast_row *end = first + 1;
    int32_t child = first->key.frame;
    if (at->is_by_state) {
        while (end < at->end && end->key.state == first->key.state)
            end++;
    } else if (child != at->frame) {
        while (parent_of(way, child) != at->frame)
            child = parent_of(way, child);
        while (end < at->end && mt_frame_holds(way->order, child, end->key.frame))
            end++;
    }
    return end;
}

/* Each side's total is known, so a branch that holds nearly all samples has nearly no noise. */
static bool next_branch(const descent *way, const parting *at, branch *next)
{
    mt_contrast_row *first = next->rows.end;
    if (first == at->end)
        return false;
    double more_ns = 0, less_ns = 0, variance = 0;
    next->rows = (mt_contrast_rows){first, branch_end(way, at, first)};
    for (const mt_contrast_row *row = first; row < next->rows.end; row++) {
        more_ns += row->ns[MT_SIDE_MORE];
        less_ns += row->ns[MT_SIDE_LESS];
        variance += (double)row->squares[MT_SIDE_MORE] + row->squares[MT_SIDE_LESS];
    }
    next->own_ns = more_ns;
    next->excess_ns = fmax(more_ns - less_ns, 0);
    next->noise_ns = SIGMAS * sqrt(variance * fmax(1 - (more_ns + less_ns) / way->sampled_ns, 0));
    return true;
}

static bool stands_out(const branch *one)
{
    return one->excess_ns > one->noise_ns;
}

/* What a branch gets for each nanosecond of excess that stands out, of other excess, and of its
 * own time if it does not stand out. */
typedef struct {
    double clear, unclear, own;
} rates;

/* What the clear branches leave goes to them too, if it may be noise. If it is more, it goes by the
 * others' excess. With no evidence at all, all code is taken to be slower alike. */
static rates choose_rates(const descent *way, const parting *at, mt_contrast_row *first,
                          double amount_ns)
{
    double clear_ns = 0, unclear_ns = 0, own_ns = 0, noise_ns = 0;
    for (branch one = {.rows = {.end = first}}; next_branch(way, at, &one);) {
        if (stands_out(&one)) {
            clear_ns += one.excess_ns;
            noise_ns = fmax(noise_ns, one.noise_ns);
            continue;
        }
        unclear_ns += one.excess_ns;
        own_ns += one.own_ns;
        noise_ns = fmax(noise_ns, one.own_ns > 0 ? one.noise_ns : 0);
    }
    double rest_ns = amount_ns - clear_ns;
    if (clear_ns > 0 && (own_ns <= 0 || rest_ns <= fmin(noise_ns, clear_ns)))
        return (rates){.clear = amount_ns / clear_ns};
    if (rest_ns > noise_ns / SIGMAS && unclear_ns > 0)
        return (rates){.clear = 1, .unclear = rest_ns / unclear_ns};
    return (rates){.clear = 1, .own = own_ns > 0 ? rest_ns / own_ns : 0};
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a stack forks, and at most MOST_FORKS */
static mt_status hand_down(const descent *way, mt_contrast_rows rows, double amount_ns, int forks)
{
    if (rows.end - rows.first == 1)
        return MT_APPEND(way->shares, rows.first->key.frame, rows.first->key.state, amount_ns);
    parting at = find_parting(way, rows);
    if (forks == MOST_FORKS)
        return MT_APPEND(way->shares, at.frame, rows.first->key.state, amount_ns);
    rates rate = choose_rates(way, &at, rows.first, amount_ns);
    for (branch one = {.rows = {.end = rows.first}}; next_branch(way, &at, &one);) {
        double share_ns = stands_out(&one) ? rate.clear * one.excess_ns
                                           : rate.unclear * one.excess_ns + rate.own * one.own_ns;
        if (share_ns > 0)
            MT_TRY(hand_down(way, one.rows, share_ns, forks + 1));
    }
    return MT_OK;
}

mt_status mt_descend(mt_contrast_rows rows, const mt_frame_order *order, double amount_ns,
                     mt_code_shares *shares)
{
    descent way = {order, 0, shares};
    for (const mt_contrast_row *row = rows.first; row < rows.end; row++)
        way.sampled_ns += (double)row->ns[MT_SIDE_MORE] + row->ns[MT_SIDE_LESS];
    return hand_down(&way, rows, amount_ns, 0);
}
