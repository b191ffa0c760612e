#include "timeline/loop/steps.h"

#include "base/rows.h"
#include "timeline/loop/median.h"

enum { STRAY_FACTOR = 8 }; /* so many steps' calls away from the next, a marker is not the loop's */
enum { EDGE_STEPS = 9, IDLE_PART = 16 };

typedef struct {
    mt_mark mark;
    int64_t step; /* how many markers came before */
} cut;

typedef struct {
    MT_ARRAY(cut) cuts;
    int64_t mean_calls; /* of a step */
    int64_t head_ns;    /* from a step's calls before the first marker up to it */
    int64_t tail_ns;    /* the stretch after the last marker */
} cutting;

static bool ends_step(const mt_symbol_reader *reader, const mt_level *level, int64_t step)
{
    return level->calls ? step < level->count && reader->mark.call == level->calls[step]
                        : mt_symbol_reader_is_at(reader, level->marker);
}

static mt_status read_cuts(cutting *found, mt_symbol_reader *reader, const mt_level *level,
                           int64_t start_ns)
{
    int64_t stride = level->count / (MT_MAX_PERIODS - 8) + 1, step = 0, last_compute_ns = 0,
            gaps = 0;
    while (mt_symbol_reader_next(reader)) {
        const mt_mark *mark = &reader->mark;
        if (mark->call == level->first_call - found->mean_calls)
            start_ns = mark->end_ns;
        if (mark->call == level->last_call + 1)
            found->tail_ns = mark->compute_ns - last_compute_ns;
        if (!ends_step(reader, level, step))
            continue;
        if (step == 0)
            found->head_ns = mark->end_ns - start_ns;
        if (step % stride == 0 || mark->call == level->last_call || mark->gaps != gaps)
            MT_TRY(MT_APPEND(&found->cuts, *mark, step));
        last_compute_ns = mark->compute_ns;
        gaps = mark->gaps;
        step++;
    }
    return MT_OK;
}

static bool is_stray(const cutting *found, const cut *before)
{
    return before[1].mark.call - before->mark.call >
           STRAY_FACTOR * found->mean_calls * (before[1].step - before->step);
}

/* Of a step between the first few of these cuts. */
static int64_t usual_ns(const cut *first, const cut *last)
{
    double steps_ns[EDGE_STEPS];
    size_t count = 0;
    for (const cut *at = first; at < last && count < EDGE_STEPS; at++)
        steps_ns[count++] =
            (double)(at[1].mark.end_ns - at->mark.end_ns) / (double)(at[1].step - at->step);
    return (int64_t)mt_median(steps_ns, count);
}

/* The least that the rank computed in one of the first few steps. */
static int64_t least_work_ns(const cut *first, const cut *last)
{
    int64_t least_ns = INT64_MAX;
    for (const cut *at = first; at < last && at < first + EDGE_STEPS; at++)
        least_ns =
            MIN(least_ns, (at[1].mark.compute_ns - at->mark.compute_ns) / (at[1].step - at->step));
    return least_ns;
}

/* The markers bound one step fewer than there are. The other one lies before the first, unless the
 * loop's body ends with its work. No call need part that step from the set-up or the end. A worker
 * that asks for tasks has it on neither side. */
static mt_status list_periods(const cutting *found, const cut *first, const cut *last,
                              mt_periods *periods)
{
    int64_t early_ns = usual_ns(first, last),
            late_ns = usual_ns(last - MIN(last - first, EDGE_STEPS), last);
    int64_t head_ns =
        first == found->cuts.rows ? found->head_ns : first->mark.end_ns - first[-1].mark.end_ns;
    int64_t tail_ns = last == found->cuts.rows + found->cuts.count - 1 ? found->tail_ns : 0;
    int64_t idle_ns = least_work_ns(first, last) / IDLE_PART;
    bool has_head = head_ns > 0 && first->mark.compute_ns >= idle_ns;
    bool head_fits = 2 * head_ns > early_ns && head_ns < 2 * early_ns;
    bool has_tail = has_head ? !head_fits && 2 * tail_ns > late_ns &&
                                   (tail_ns < 2 * late_ns || head_ns < early_ns)
                             : tail_ns > idle_ns;
    MT_TRY(MT_APPEND(periods, .phase = MT_PHASE_SETUP));
    if (!has_tail && has_head)
        MT_TRY(MT_APPEND(periods,
                         first->mark.end_ns - (head_ns < 2 * early_ns ? head_ns : early_ns),
                         .steps = 1));
    for (const cut *at = first; at < last; at++) {
        int64_t steps = at[1].step - at->step, whole = at[1].mark.gaps == at->mark.gaps ? steps : 0;
        MT_TRY(MT_APPEND(periods, at->mark.end_ns, whole, .left_out_steps = steps - whole));
    }
    int64_t end_ns = last->mark.end_ns;
    if (has_tail) {
        MT_TRY(MT_APPEND(periods, end_ns, .steps = 1));
        end_ns += tail_ns < 2 * late_ns ? tail_ns : late_ns;
    }
    return MT_APPEND(periods, end_ns, .phase = MT_PHASE_END);
}

mt_status mt_cut_steps(mt_symbol_reader *reader, const mt_level *level, const mt_rank_facts *facts,
                       mt_periods *periods)
{
    int64_t between = level->count - 1;
    cutting found = {.mean_calls = (level->last_call - level->first_call + between / 2) / between};
    mt_status status = read_cuts(&found, reader, level, facts->start_ns);
    if (status == MT_OK && found.cuts.count) {
        const cut *first = found.cuts.rows, *last = first + found.cuts.count - 1;
        while (first < last && is_stray(&found, first))
            first++;
        while (first < last && is_stray(&found, last - 1))
            last--;
        if (last->step - first->step >= MT_FEWEST_STEPS - 1)
            status = list_periods(&found, first, last, periods);
    }
    free(found.cuts.rows);
    return status;
}
