#include "timeline/loop/nesting.h"

#include <math.h>

#include "base/rows.h"

enum { MOST_STAGES = 4 }; /* so few passes are the stages of a step, or its dimensions */
enum { FEWEST_OUTER_STEPS = 8 };
enum { FEWEST_SAMPLES_OUTSIDE = 3, OUTSIDE_PART = 25 }; /* the outer loop's own work */

/* The inner passes, by whether an outer marker lies in or just before them. */
typedef struct {
    int64_t cycles, same_cycles; /* of the outer level; those with as many passes as the last */
    int64_t single_cycles;       /* of one pass */
    int64_t marks;               /* outer ones, of which a pass may hold several */
    int64_t passes, plain_passes;
    int64_t like_passes; /* plain ones with about as many calls as the plain one before */
    double compute_ns, plain_compute_ns;
    int64_t samples;
    /* Of those in the other passes: */
    double marked_io_ns; /* sleep too */
    int64_t outside;     /* of the inner loop's function, after the first cycle */
} comparison;

/* A walk through the inner passes that lie between the outer level's first mark and its last. */
typedef struct {
    const mt_mark *pass, *end; /* a pass lies between this mark and the one before */
    const mt_mark *outer, *outer_end;
    int64_t since_outer; /* passes */
    bool has_outer;
} pass_walk;

static pass_walk begin_walk(const mt_marks *inner, const mt_marks *outer)
{
    pass_walk walk = {inner->rows, inner->rows + inner->count, outer->rows + 1,
                      .outer_end = outer->rows + outer->count};
    while (walk.pass < walk.end && walk.pass->call < outer->rows->call)
        walk.pass++;
    return walk;
}

static bool next_pass(pass_walk *walk)
{
    if (walk->end - walk->pass < 2 || walk->outer == walk->outer_end)
        return false;
    walk->pass++;
    walk->since_outer = walk->has_outer ? 1 : walk->since_outer + 1;
    walk->has_outer = walk->outer->call <= walk->pass->call;
    while (walk->outer < walk->outer_end && walk->outer->call <= walk->pass->call)
        walk->outer++;
    return true;
}

/* A marker may come a few calls after what it stands for, and so in the next pass. */
static bool is_plain(const pass_walk *walk)
{
    enum { LAG_CALLS = 3 };
    return !walk->has_outer && walk->pass->gaps == walk->pass[-1].gaps &&
           (walk->outer == walk->outer_end || walk->outer->call > walk->pass->call + 1 ||
            walk->pass->call - walk->pass[-1].call <= LAG_CALLS);
}

static void compare_calls(pass_walk walk, comparison *found)
{
    const mt_mark *first = walk.outer;
    for (int64_t last_passes = 0, last_calls = 0; next_pass(&walk);) {
        int64_t calls = walk.pass->call - walk.pass[-1].call;
        double compute_ns = (double)(walk.pass->compute_ns - walk.pass[-1].compute_ns);
        found->passes++;
        found->marks = walk.outer - first;
        found->compute_ns += compute_ns;
        if (walk.has_outer) {
            found->cycles++;
            found->same_cycles += walk.since_outer == last_passes;
            found->single_cycles += walk.since_outer == 1;
            last_passes = walk.since_outer;
        }
        if (!is_plain(&walk))
            continue;
        found->plain_passes++;
        found->plain_compute_ns += compute_ns;
        found->like_passes +=
            !last_calls || 3 * llabs(calls - last_calls) <= MAX(calls, last_calls);
        last_calls = calls;
    }
}

/* The samples of the walk's next pass, from *first up to *end. */
static bool next_samples(pass_walk *walk, const mt_loop_stacks *stacks, size_t *first, size_t *end)
{
    if (!next_pass(walk))
        return false;
    const mt_thread_sample *rows = stacks->samples.rows;
    for (*first = *end;
         *first < stacks->samples.count && rows[*first].time_ns <= walk->pass[-1].end_ns;)
        ++*first;
    for (*end = *first; *end < stacks->samples.count && rows[*end].time_ns <= walk->pass->end_ns;)
        ++*end;
    return true;
}

/* Without the path of its call, the samples may all lie in a function that the loop calls. */
static mt_status find_inner_home(pass_walk walk, mt_loop_stacks *stacks, int32_t site,
                                 int32_t *home)
{
    *home = MT_NO_FRAME;
    if (stacks->site_frames[site] == MT_NO_FRAME)
        return MT_OK;
    for (size_t first, end = 0; next_samples(&walk, stacks, &first, &end);)
        for (size_t i = first; i < end && is_plain(&walk); i++)
            mt_loop_stacks_count(stacks, &stacks->samples.rows[i]);
    return mt_loop_stacks_find_home(stacks, site, home);
}

/* The first cycle may begin in the set-up. */
static void compare_samples(pass_walk walk, const mt_loop_stacks *stacks, int32_t inner_home,
                            comparison *found)
{
    const mt_mark *second = walk.outer;
    for (size_t first, end = 0; next_samples(&walk, stacks, &first, &end);
         found->samples += (int64_t)(end - first))
        for (size_t i = first; i < end && !is_plain(&walk); i++) {
            const mt_thread_sample *sample = &stacks->samples.rows[i];
            if (sample->state == MT_DOING_IO || sample->state == MT_DOING_SLEEP)
                found->marked_io_ns += (double)sample->duration_ns;
            found->outside += walk.outer > second &&
                              mt_is_outside_home(stacks->order->input, inner_home, sample->frame);
        }
}

/* Calls that the inner passes make just when the outer ones do not: two branches of one loop. */
static bool has_two_branches(const mt_level *inner, int64_t outer_count)
{
    for (size_t i = 0; i < MT_COUNT(inner->other_counts) && inner->other_counts[i]; i++)
        if (llabs(inner->count - inner->other_counts[i] - outer_count) <= 2 + outer_count / 16)
            return true;
    return false;
}

/* A symbol parts no cycles if it comes in clusters, or in a part of the loop only. */
static bool has_cycles(const comparison *found, const mt_marks *inner)
{
    return found->cycles >= MT_FEWEST_STEPS - 2 && 3 * found->single_cycles <= found->cycles &&
           4 * found->cycles >= 3 * (found->marks - 2) &&
           3 * (found->passes + 2 * found->passes / found->cycles) >= 2 * (int64_t)inner->count;
}

static bool decide(const comparison *found, bool is_nested, bool has_branches)
{
    double plain_ns = found->plain_compute_ns / (double)MAX(found->plain_passes, 1);
    double extra_ns = found->compute_ns - plain_ns * (double)found->passes;
    bool has_fixed_count = 4 * found->same_cycles >= 3 * (found->cycles - 2);
    if (has_fixed_count && extra_ns > 0 && found->marked_io_ns > extra_ns / 4 &&
        3 * found->like_passes >= 2 * found->plain_passes &&
        found->plain_compute_ns > (found->compute_ns - found->marked_io_ns) / 10)
        return false; /* output, every so many steps */
    if (found->plain_compute_ns < found->compute_ns / 10)
        return true; /* the passes are bursts of calls */
    if (has_branches && !is_nested)
        return false;
    if (found->passes < (MOST_STAGES + 1) * found->cycles - found->cycles / 2 ||
        3 * found->like_passes < 2 * found->plain_passes)
        return true; /* they are stages, or unlike each other */
    /* A solver takes as many as it needs. */
    return !has_fixed_count || (is_nested && found->cycles >= FEWEST_OUTER_STEPS - 1);
}

mt_status mt_judge_nesting(const mt_marked_level *inner, const mt_marked_level *outer,
                           mt_loop_stacks *stacks, mt_nesting *verdict)
{
    *verdict = MT_NO_CYCLES;
    if (outer->marks.count < MT_FEWEST_STEPS)
        return MT_OK;
    comparison found = {0};
    int32_t home;
    pass_walk walk = begin_walk(&inner->marks, &outer->marks);
    compare_calls(walk, &found);
    if (!has_cycles(&found, &inner->marks))
        return MT_OK;
    MT_TRY(find_inner_home(walk, stacks, inner->level->site, &home));
    compare_samples(walk, stacks, home, &found);
    bool has_branches = false;
    for (const mt_marked_level *each = inner; each; each = each->inner)
        has_branches |= has_two_branches(each->level, outer->level->count) ||
                        has_two_branches(each->level, outer->level->site_count);
    bool is_nested = found.outside >= MAX(FEWEST_SAMPLES_OUTSIDE, found.samples / OUTSIDE_PART);
    if (!decide(&found, is_nested, has_branches))
        *verdict = MT_NOT_OUTER;
    else
        *verdict =
            is_nested && found.cycles >= FEWEST_OUTER_STEPS - 1 ? MT_SURELY_OUTER : MT_LIKELY_OUTER;
    return MT_OK;
}
