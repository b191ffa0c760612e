#include "timeline/loop/nesting.h"

#include <math.h>

#include "base/rows.h"

enum { MOST_STAGES = 4 }; /* so few passes are the stages of a step, or its dimensions */
enum { FEWEST_OUTER_STEPS = 8 };

/* The inner passes, by whether an outer marker lies in or just before them. */
typedef struct {
    int64_t cycles, same_cycles; /* of the outer level; those with as many passes as the last */
    int64_t passes, plain_passes;
    int64_t like_passes; /* plain ones with about as many calls as the plain one before */
    double compute_ns, plain_compute_ns;
    double marked_io_ns;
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
    for (int64_t last_passes = 0, last_calls = 0; next_pass(&walk);) {
        int64_t calls = walk.pass->call - walk.pass[-1].call;
        double compute_ns = (double)(walk.pass->compute_ns - walk.pass[-1].compute_ns);
        found->passes++;
        found->compute_ns += compute_ns;
        if (walk.has_outer) {
            found->cycles++;
            found->same_cycles += walk.since_outer == last_passes;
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

/* Counts the samples of the plain passes, or of all. Returns the I/O in the others. */
static double count_samples(pass_walk walk, mt_loop_stacks *stacks, bool takes_all)
{
    double marked_io_ns = 0;
    size_t next = 0;
    while (next_pass(&walk))
        for (; next < stacks->samples.count &&
               stacks->samples.rows[next].time_ns <= walk.pass->end_ns;
             next++) {
            const mt_thread_sample *sample = &stacks->samples.rows[next];
            if (sample->time_ns <= walk.pass[-1].end_ns)
                continue;
            if (takes_all || is_plain(&walk))
                mt_loop_stacks_count(stacks, sample);
            if (!is_plain(&walk) && sample->state == MT_DOING_IO)
                marked_io_ns += (double)sample->duration_ns;
        }
    return marked_io_ns;
}

/* Calls that the inner passes make just when the outer ones do not: two branches of one loop. */
static bool has_two_branches(const mt_level *inner, const mt_level *outer)
{
    return inner->other_count &&
           llabs(inner->count - inner->other_count - outer->count) <= 2 + outer->count / 16;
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
    if (found->passes < (MOST_STAGES + 1) * found->cycles - found->cycles / 2)
        return true;
    if (found->plain_compute_ns < found->compute_ns / 10 ||
        3 * found->like_passes < 2 * found->plain_passes)
        return true; /* the passes are bursts of calls, or unlike each other */
    if (has_fixed_count)
        return is_nested && found->cycles >= FEWEST_OUTER_STEPS - 1;
    return is_nested || !has_branches; /* a solver takes as many as it needs */
}

mt_status mt_judge_nesting(const mt_marked_level *inner, const mt_marked_level *outer,
                           mt_loop_stacks *stacks, bool *is_outer)
{
    *is_outer = false;
    if (outer->marks.count < MT_FEWEST_STEPS)
        return MT_OK;
    comparison found = {0};
    int32_t inner_home, outer_home;
    pass_walk walk = begin_walk(&inner->marks, &outer->marks);
    compare_calls(walk, &found);
    found.marked_io_ns = count_samples(walk, stacks, false);
    MT_TRY(mt_loop_stacks_find_home(stacks, inner->level->site, &inner_home));
    count_samples(walk, stacks, true);
    MT_TRY(mt_loop_stacks_find_home(stacks, outer->level->site, &outer_home));
    if (stacks->site_frames[inner->level->site] == MT_NO_FRAME)
        inner_home = MT_NO_FRAME; /* the samples alone may lie in a function that the loop calls */
    *is_outer = found.cycles >= MT_FEWEST_STEPS - 2 &&
                decide(&found, mt_home_is_below(stacks->order, inner_home, outer_home),
                       has_two_branches(inner->level, outer->level));
    return MT_OK;
}
