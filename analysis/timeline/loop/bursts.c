#include "timeline/loop/bursts.h"

#include <math.h>

#include "base/rows.h"
#include "timeline/loop/median.h"

/* A pass of a burst has little work, and that between two bursts has many times as much. */
enum { MOST_PASS_NS = 200000, LEAST_WORK_NS = 100000, WORK_FACTOR = 32 };
enum { PROBES = 1024, FEWEST_UNEVEN = 8 };
enum { TRIES = 16, REACH = 16 }; /* of long passes: from how many, to how many after each */

typedef struct {
    const mt_marks *marks;
    int64_t least_ns;
    MT_ARRAY(size_t) longs; /* the passes with that much work, by the mark that ends them */
    double *values;         /* room for each of those, and for the probes */
} search;

static int64_t work_ns(const mt_marks *marks, size_t pass)
{
    return marks->rows[pass].compute_ns - marks->rows[pass - 1].compute_ns;
}

static int64_t usual_work_ns(const mt_marks *marks, double *values)
{
    size_t count = MIN(marks->count - 1, PROBES);
    for (size_t i = 0; i < count; i++) /* a prime, so as not to be in step with the bursts */
        values[i] = (double)work_ns(marks, 1 + i * 1000003 % (marks->count - 1));
    qsort(values, count, sizeof *values, mt_compare_doubles);
    return (int64_t)values[count / 4]; /* every second pass may be long */
}

/* Preemption makes passes long too, but not at a fixed distance. */
static bool comes_every(const search *found, size_t from, size_t stride)
{
    size_t count = found->marks->count, most_misses = count / stride / 10, hits = 0, misses = 0;
    for (size_t pass = 1 + (from - 1) % stride; pass < count && misses <= most_misses;
         pass += stride)
        ++*(work_ns(found->marks, pass) >= found->least_ns ? &hits : &misses);
    double chance = (double)(found->longs.count - hits) / (double)count; /* of any other pass */
    return stride > 1 && misses <= most_misses && hits >= MT_FEWEST_STEPS - 1 &&
           pow(chance, (double)hits - 2) < 0.01 / (TRIES * REACH);
}

/* 0 if there is none. */
static size_t find_stride(const search *found, size_t *from)
{
    const size_t *longs = found->longs.rows;
    size_t best = 0;
    for (size_t i = 0; i < MIN(found->longs.count, TRIES); i++)
        for (size_t j = i + 1; j < MIN(found->longs.count, i + 1 + REACH); j++)
            if ((!best || longs[j] - longs[i] < best) &&
                comes_every(found, longs[i], longs[j] - longs[i])) {
                best = longs[j] - longs[i];
                *from = longs[i];
            }
    return best;
}

typedef struct {
    int64_t all_ns, working_ns, blocked_ns; /* the last two of long passes */
} sample_sums;

static sample_sums sum_samples(const search *found, const mt_loop_stacks *stacks)
{
    sample_sums sums = {0};
    size_t pass = 0;
    MT_EACH (sample, &stacks->samples) {
        while (pass < found->marks->count && found->marks->rows[pass].end_ns < sample->time_ns)
            pass++;
        if (pass == 0 || pass == found->marks->count)
            continue;
        bool is_blocked = sample->state == MT_DOING_IO || sample->state == MT_DOING_SLEEP;
        sums.all_ns += sample->duration_ns;
        if (work_ns(found->marks, pass) >= found->least_ns)
            *(is_blocked ? &sums.blocked_ns : &sums.working_ns) += sample->duration_ns;
    }
    return sums;
}

/* The long passes must have most of the work: a few slow steps, or output now and then, do not. */
static void judge(const search *found, const mt_loop_stacks *stacks, int64_t usual_ns,
                  mt_bursts *bursts)
{
    const mt_marks *marks = found->marks;
    sample_sums samples = sum_samples(found, stacks);
    size_t from = 0, stride = find_stride(found, &from), count = 0;
    bool is_idle = usual_ns < LEAST_WORK_NS / WORK_FACTOR; /* the passes do next to nothing */
    if (samples.blocked_ns > samples.working_ns && !is_idle)
        return;
    int64_t longs_ns = 0;
    MT_EACH (pass, &found->longs)
        longs_ns += work_ns(marks, *pass);
    /* Without a stride, the samples must show that they are work and not preemption. */
    if (!stride && (found->longs.count < FEWEST_UNEVEN ||
                    4 * samples.working_ns < 3 * MAX(samples.all_ns, longs_ns)))
        return;
    MT_EACH (pass, &found->longs)
        if (!stride || *pass % stride == from % stride)
            found->values[count++] = (double)work_ns(marks, *pass);
    double long_ns = mt_median(found->values, count);
    if (long_ns * (double)count < 3 * (double)usual_ns * (double)marks->count)
        return;
    for (size_t i = 1; i < found->longs.count; i++)
        found->values[i - 1] = (double)(found->longs.rows[i] - found->longs.rows[i - 1]);
    size_t passes = stride ? stride : (size_t)mt_median(found->values, found->longs.count - 1) / 3;
    bursts->least_passes = (int64_t)passes;
    bursts->least_work_ns = stride ? found->least_ns : MAX((int64_t)long_ns / 8, found->least_ns);
}

static mt_status search_marks(search *found, const mt_loop_stacks *stacks, mt_bursts *bursts)
{
    int64_t usual_ns = usual_work_ns(found->marks, found->values);
    if (usual_ns > MOST_PASS_NS)
        return MT_OK;
    found->least_ns = MAX(WORK_FACTOR * usual_ns, LEAST_WORK_NS);
    for (size_t pass = 1; pass < found->marks->count; pass++)
        if (work_ns(found->marks, pass) >= found->least_ns) {
            if (!mt_array_push(&found->longs))
                return mt_fail_memory();
            found->longs.rows[found->longs.count - 1] = pass;
        }
    if (found->longs.count >= MT_FEWEST_STEPS - 1)
        judge(found, stacks, usual_ns, bursts);
    return MT_OK;
}

mt_status mt_find_bursts(const mt_marks *marks, const mt_loop_stacks *stacks, mt_bursts *bursts)
{
    if (marks->count < MT_FEWEST_STEPS)
        return MT_OK;
    search found = {marks, .values = calloc(marks->count, sizeof(double))};
    mt_status status = found.values ? search_marks(&found, stacks, bursts) : mt_fail_memory();
    free(found.longs.rows);
    free(found.values);
    return status;
}

static mt_status add_end(mt_bursts *bursts, int64_t call)
{
    if (!mt_array_push(&bursts->ends))
        return mt_fail_memory();
    bursts->ends.rows[bursts->ends.count - 1] = call;
    return MT_OK;
}

mt_status mt_list_burst_ends(mt_symbol_reader *reader, mt_bursts *bursts, mt_level *level)
{
    mt_mark last = {0};
    int64_t passes = 0;
    while (mt_symbol_reader_next(reader)) {
        if (!mt_symbol_reader_is_at(reader, level->marker))
            continue;
        if (passes >= MAX(bursts->least_passes, 1) &&
            reader->mark.compute_ns - last.compute_ns >= bursts->least_work_ns) {
            MT_TRY(add_end(bursts, last.call));
            passes = 0;
        }
        passes++;
        last = reader->mark;
    }
    MT_TRY(add_end(bursts, last.call));
    if (bursts->ends.count < MT_FEWEST_STEPS)
        return MT_OK;
    level->count = (int64_t)bursts->ends.count;
    level->calls = bursts->ends.rows;
    level->first_call = level->calls[0];
    return MT_OK;
}
