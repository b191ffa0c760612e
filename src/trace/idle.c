/* Threads are not sampled at the same moments, and most parallel regions are shorter than a sample.
 * So what overlaps on the timeline says little about amounts. Those come from the totals: the idle
 * cores' time is handed out to one cause after another, the surest first. */
#include "trace/idle.h"

#include <string.h>

#include "base/bisect.h"
#include "base/hash_map.h"
#include "base/rows.h"
#include "trace/team.h"

enum { STRETCH_SAMPLES = 1 << 12, MOST_SAMPLES = 1 << 17 };

/* Parallel code has company for at least this share of its time. */
static const double LEAST_COMPANY = 0.1;

mt_status mt_idle_add(mt_idle_timeline *timeline, const mt_stack_sample_row *sample)
{
    if (sample->state == MT_DOING_MPI) /* these have no true span */
        return MT_OK;
    if (timeline->samples.count == MOST_SAMPLES) {
        mt_stack_sample_row *rows = timeline->samples.rows;
        timeline->samples.count /= 2;
        for (size_t at = STRETCH_SAMPLES; at < timeline->samples.count; at += STRETCH_SAMPLES)
            memcpy(rows + at, rows + 2 * at, STRETCH_SAMPLES * sizeof *rows);
        timeline->halvings++;
    }
    if (timeline->offered++ / STRETCH_SAMPLES % (UINT64_C(1) << timeline->halvings))
        return MT_OK;
    mt_stack_sample_row *row = mt_array_push(&timeline->samples);
    if (!row)
        return mt_fail_memory();
    *row = *sample;
    return MT_OK;
}

/* What one member did in one stack and state. */
typedef struct {
    struct cause_key {
        int32_t thread, frame, state;
    } key;
    bool is_parallel;
    double duration_ns;
    double overlap_ns; /* its share of the cores that were idle meanwhile, on the timeline */
    double claim_ns, idle_ns;
} cause;

typedef struct {
    double sampled_ns, alone_ns;
} company;

typedef struct {
    struct function_key {
        int32_t thread, function; /* thread is ALL for their sum */
    } key;
    double work_ns;
} function_work;

enum { ALL = -1 };

typedef struct {
    mt_team team;
    MT_HASH_MAP(cause) causes;
    MT_HASH_MAP(function_work) functions; /* in parallel code, as is the next */
    double *thread_work_ns;
    company *main_paths; /* by path, plus 1 */
    double left_ns;      /* idle, and not yet explained */
} blame;

static bool is_busy_member(const mt_team *team, int32_t thread, int32_t frame, unsigned state)
{
    return mt_team_knows(team, thread, frame, state) && team->threads[thread].is_member &&
           state != MT_DOING_IDLE && state != MT_DOING_PAUSED;
}

static mt_status add_cause(blame *work, struct cause_key key, int64_t duration_ns)
{
    cause *row = mt_hash_at(&work->causes, key);
    if (!row)
        return mt_fail_memory();
    row->duration_ns += (double)MAX(duration_ns, 0);
    return MT_OK;
}

static bool has_no_stacks(unsigned state)
{
    return state == MT_DOING_MPI || state == MT_DOING_TOOL;
}

static mt_status find_causes(blame *work)
{
    const mt_team *team = &work->team;
    work->left_ns = team->width * (double)team->threads[0].life_ns;
    MT_EACH (row, &team->profile->stacks)
        if (is_busy_member(team, row->thread, row->frame, row->state) && !has_no_stacks(row->state))
            MT_TRY(add_cause(work, (struct cause_key){row->thread, row->frame, row->state},
                             row->duration_ns));
    MT_EACH (row, &team->profile->times) {
        if (!is_busy_member(team, row->thread, MT_NO_FRAME, row->state))
            continue;
        work->left_ns -= (double)MAX(row->duration_ns, 0);
        if (has_no_stacks(row->state))
            MT_TRY(add_cause(work, (struct cause_key){row->thread, MT_NO_FRAME, row->state},
                             row->duration_ns));
    }
    return MT_OK;
}

/* ---- The timeline. ---- */

static int compare_times(const void *a, const void *b)
{
    return MT_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static int count_until(const int64_t *sorted, size_t count, int64_t time_ns)
{
    return (int)MT_BISECT(i, 0, count, sorted[i] <= time_ns);
}

static void note_company(blame *work, const mt_stack_sample_row *sample, int busy)
{
    double duration_ns = (double)sample->duration_ns;
    cause *row = mt_hash_find(&work->causes,
                              (struct cause_key){sample->thread, sample->frame, sample->state});
    if (row && busy < work->team.width)
        row->overlap_ns += duration_ns * (work->team.width - busy) / busy;
    if (sample->thread == 0) {
        company *path = &work->main_paths[work->team.frames[sample->frame].path + 1];
        path->sampled_ns += duration_ns;
        path->alone_ns += busy == 1 ? duration_ns : 0;
    }
}

static mt_status read_timeline(blame *work, const mt_idle_timeline *timeline)
{
    size_t count = 0;
    int64_t *starts = calloc(2 * timeline->samples.count + 1, sizeof *starts);
    if (!starts)
        return mt_fail_memory();
    int64_t *ends = starts + timeline->samples.count;
    MT_EACH (row, &timeline->samples)
        if (is_busy_member(&work->team, row->thread, row->frame, row->state) &&
            row->duration_ns > 0) {
            starts[count] = row->start_ns;
            ends[count++] = mt_plus(row->start_ns, row->duration_ns);
        }
    qsort(starts, count, sizeof *starts, compare_times);
    qsort(ends, count, sizeof *ends, compare_times);
    MT_EACH (row, &timeline->samples)
        if (is_busy_member(&work->team, row->thread, row->frame, row->state) &&
            row->duration_ns > 0) {
            int64_t middle_ns = mt_plus(row->start_ns, row->duration_ns / 2);
            int busy = count_until(starts, count, middle_ns) - count_until(ends, count, middle_ns);
            note_company(work, row, MAX(busy, 1));
        }
    free(starts);
    return MT_OK;
}

/* ---- Serial and parallel code. ---- */

/* Plain threads have no frame that marks a parallel region. */
static bool main_runs_in_parallel(const blame *work, int32_t frame)
{
    const mt_team *team = &work->team;
    const mt_team_frame *known = &team->frames[frame];
    if (known->is_in_openmp)
        return true;
    if (!team->has_own_pool || team->main_hands_out)
        return known->is_cut && !team->main_hands_out && mt_team_shares(team, frame);
    const company *path = &work->main_paths[known->path + 1];
    if (!path->sampled_ns)
        return mt_team_shares(team, frame);
    return path->alone_ns < (1 - LEAST_COMPANY) * path->sampled_ns &&
           (mt_team_shares(team, frame) || !team->threads[0].shared_ns);
}

static mt_status add_work(blame *work, int32_t thread, const cause *row)
{
    int32_t function = work->team.frames[row->key.frame].function;
    function_work *sum = mt_hash_at(&work->functions, (struct function_key){thread, function});
    if (!sum)
        return mt_fail_memory();
    sum->work_ns += row->duration_ns;
    return MT_OK;
}

static mt_status sort_causes(blame *work)
{
    MT_HASH_EACH (row, &work->causes) {
        row->is_parallel = row->key.thread != 0 || (!has_no_stacks((unsigned)row->key.state) &&
                                                    main_runs_in_parallel(work, row->key.frame));
        if (!row->is_parallel || !mt_doing_is_work((unsigned)row->key.state))
            continue;
        work->thread_work_ns[row->key.thread] += row->duration_ns;
        MT_TRY(add_work(work, row->key.thread, row));
        MT_TRY(add_work(work, ALL, row));
    }
    return MT_OK;
}

/* ---- Handing the idle time out. ---- */

static double sum_claims(const blame *work)
{
    double sum_ns = 0;
    MT_HASH_EACH (row, &work->causes)
        sum_ns += row->claim_ns;
    return sum_ns;
}

/* In proportion to the claims, which it clears. */
static void hand_out(blame *work, double most_ns)
{
    double claimed_ns = sum_claims(work), given_ns = MIN(most_ns, work->left_ns);
    MT_HASH_EACH (row, &work->causes) {
        if (claimed_ns > 0 && given_ns > 0)
            row->idle_ns += given_ns * row->claim_ns / claimed_ns;
        row->claim_ns = 0;
    }
    if (claimed_ns > 0 && given_ns > 0)
        work->left_ns -= given_ns;
}

/* How much of the busiest member's time in a state the others do not spend so too. */
static double unevenness(const mt_team *team, int state)
{
    double most_ns = 0, sum_ns = 0;
    for (size_t i = 0; i < team->profile->threads.count; i++)
        if (team->threads[i].is_member) {
            most_ns = MAX(most_ns, (double)team->threads[i].state_ns[state]);
            sum_ns += (double)team->threads[i].state_ns[state];
        }
    return most_ns > 0 ? MAX(1 - (sum_ns - most_ns) / (team->width - 1) / most_ns, 0) : 0;
}

/* While thread 0 is outside parallel code, all other cores are idle. */
static void blame_serial_code(blame *work)
{
    double mpi_share = unevenness(&work->team, MT_DOING_MPI);
    MT_HASH_EACH (row, &work->causes)
        if (!row->is_parallel)
            row->claim_ns = (work->team.width - 1) * row->duration_ns *
                            (row->key.state == MT_DOING_MPI ? mpi_share : 1);
    hand_out(work, sum_claims(work));
}

static double function_ns(const blame *work, int32_t thread, int32_t frame)
{
    int32_t function = work->team.frames[frame].function;
    const function_work *sum =
        mt_hash_find(&work->functions, (struct function_key){thread, function});
    return sum ? sum->work_ns : 0;
}

/* The part of a cause by which its thread ran that function for longer than the mean. */
static double excess_ns(const blame *work, const cause *row)
{
    if (!row->is_parallel || !mt_doing_is_work((unsigned)row->key.state))
        return 0;
    double own_ns = function_ns(work, row->key.thread, row->key.frame);
    double mean_ns = function_ns(work, ALL, row->key.frame) / work->team.width;
    return own_ns > mean_ns ? row->duration_ns * (own_ns - mean_ns) / own_ns : 0;
}

static void blame_steady_imbalance(blame *work)
{
    double most_ns = 0, sum_ns = 0;
    for (size_t i = 0; i < work->team.profile->threads.count; i++) {
        most_ns = MAX(most_ns, work->thread_work_ns[i]);
        sum_ns += work->thread_work_ns[i];
    }
    MT_HASH_EACH (row, &work->causes)
        if (work->thread_work_ns[row->key.thread] > sum_ns / work->team.width)
            row->claim_ns = excess_ns(work, row);
    hand_out(work, work->team.width * most_ns - sum_ns);
}

/* Threads that are preempted equally often still are so at different times. */
static void blame_blocked_members(blame *work)
{
    double shares[MT_DOING_COUNT];
    for (int state = 0; state < MT_DOING_COUNT; state++)
        shares[state] = state == MT_DOING_PREEMPTED ? 1 : unevenness(&work->team, state);
    MT_HASH_EACH (row, &work->causes)
        if (row->is_parallel && !mt_doing_is_work((unsigned)row->key.state))
            row->claim_ns = (work->team.width - 1) * row->duration_ns * shares[row->key.state];
    hand_out(work, sum_claims(work));
}

/* What is left moves from thread to thread, and cancels in the totals. */
static void blame_moving_imbalance(blame *work)
{
    MT_HASH_EACH (row, &work->causes)
        if (row->is_parallel && row->key.state != MT_DOING_PREEMPTED)
            row->claim_ns = row->overlap_ns;
    if (sum_claims(work) <= 0)
        MT_HASH_EACH (row, &work->causes)
            if (row->is_parallel && mt_doing_is_work((unsigned)row->key.state))
                row->claim_ns = row->duration_ns;
    hand_out(work, work->left_ns);
}

/* ---- Rows. ---- */

static mt_idle_kind kind_of(const cause *row)
{
    if (row->key.state == MT_DOING_MPI)
        return MT_IDLE_MPI;
    if (!mt_doing_is_work((unsigned)row->key.state))
        return MT_IDLE_BLOCKED;
    return row->is_parallel ? MT_IDLE_IMBALANCE : MT_IDLE_SERIAL;
}

static int compare_rows(const void *a, const void *b)
{
    const mt_idle_row *x = a, *y = b;
    return x->frame != y->frame ? MT_ORDER(x->frame, y->frame)
           : x->kind != y->kind ? MT_ORDER(x->kind, y->kind)
                                : MT_ORDER(x->state, y->state);
}

static int64_t whole_ns(double ns)
{
    return (int64_t)MIN(ns + 0.5, 0x1p62);
}

static mt_status make_rows(const blame *work, mt_profile *profile)
{
    MT_HASH_EACH (row, &work->causes)
        if (row->idle_ns >= 1)
            MT_TRY(
                MT_APPEND(&profile->idle, row->key.frame, (uint8_t)kind_of(row),
                          (uint8_t)row->key.state, whole_ns(row->idle_ns),
                          whole_ns(MIN(row->duration_ns, row->idle_ns / (work->team.width - 1)))));
    MT_SORT(&profile->idle, compare_rows);
    size_t count = 0;
    MT_EACH (row, &profile->idle) {
        mt_idle_row *rows = profile->idle.rows;
        if (count && !compare_rows(&rows[count - 1], row)) {
            mt_add(&rows[count - 1].idle_ns, row->idle_ns);
            mt_add(&rows[count - 1].busy_ns, row->busy_ns);
        } else {
            rows[count++] = *row;
        }
    }
    profile->idle.count = count;
    return MT_OK;
}

static mt_status explain(blame *work, mt_profile *profile, const mt_idle_timeline *timeline)
{
    MT_TRY(mt_team_find(&work->team, profile, timeline->samples.rows, timeline->samples.count));
    if (work->team.width < 2)
        return MT_OK;
    work->thread_work_ns = calloc(profile->threads.count, sizeof *work->thread_work_ns);
    work->main_paths = calloc(profile->frames.count + 1, sizeof *work->main_paths);
    if (!work->thread_work_ns || !work->main_paths)
        return mt_fail_memory();
    MT_TRY(find_causes(work));
    MT_TRY(read_timeline(work, timeline));
    MT_TRY(sort_causes(work));
    blame_serial_code(work);
    blame_steady_imbalance(work);
    blame_blocked_members(work);
    blame_moving_imbalance(work);
    return make_rows(work, profile);
}

mt_status mt_idle_blame(mt_profile *profile, mt_idle_timeline *timeline)
{
    profile->idle.count = 0;
    if (profile->threads.count < 2 || !profile->stacks.count)
        return MT_OK;
    blame work = {0};
    mt_status status = explain(&work, profile, timeline);
    mt_team_free(&work.team);
    mt_hash_free(&work.causes);
    mt_hash_free(&work.functions);
    free(work.thread_work_ns);
    free(work.main_paths);
    return status;
}
