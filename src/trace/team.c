#include "trace/team.h"

#include "base/hash_map.h"
#include "base/rows.h"
#include "trace/library.h"

/* The share of its life that a thread must work to count: with the code of others, or its own. */
static const double LEAST_SHARED_WORK = 0.01, LEAST_OWN_WORK = 0.25;

typedef struct {
    struct code_key {
        int32_t parent, module;
        uint64_t function_offset;
    } key;
    int32_t number; /* plus 1 */
} numbered;

typedef MT_HASH_MAP(numbered) numbering;

bool mt_team_knows(const mt_team *team, int32_t thread, int32_t frame, unsigned state)
{
    return (size_t)thread < team->profile->threads.count && state < MT_DOING_COUNT &&
           (frame == MT_NO_FRAME || (size_t)frame < team->profile->frames.count);
}

bool mt_team_shares(const mt_team *team, int32_t frame)
{
    int32_t function = team->frames[frame].function;
    return function >= 0 && team->functions.rows[function].is_shared;
}

static mt_status read_frame(mt_team *team, int32_t index, mt_library_kind library,
                            numbering *functions, numbering *paths)
{
    const mt_frame_row *row = &team->profile->frames.rows[index];
    int32_t parent = row->parent >= 0 && row->parent < index ? row->parent : MT_NO_FRAME;
    mt_team_frame *frame = &team->frames[index];
    *frame = team->frames[parent];
    frame->is_in_openmp |= library == MT_LIBRARY_OPENMP;
    frame->is_cut = (parent != MT_NO_FRAME && frame->is_cut) || row->flags & MT_FRAME_CUT;

    numbered *path =
        mt_hash_at(paths, (struct code_key){parent, row->module, row->function_offset});
    numbered *function =
        mt_hash_at(functions, (struct code_key){0, row->module, row->function_offset});
    if (!path || !function)
        return mt_fail_memory();
    if (!path->number)
        path->number = index + 1;
    if (!function->number) {
        MT_TRY(MT_APPEND(&team->functions, .thread = -1));
        function->number = (int32_t)team->functions.count;
    }
    frame->path = path->number - 1;
    if (library != MT_LIBRARY_SYSTEM)
        frame->function = function->number - 1;
    return MT_OK;
}

static mt_status read_frames(mt_team *team)
{
    const mt_profile *profile = team->profile;
    mt_library_kind *libraries = calloc(profile->modules.count + 1, sizeof *libraries);
    if (!libraries)
        return mt_fail_memory();
    for (size_t i = 0; i < profile->modules.count; i++)
        if (profile->modules.rows[i].path)
            libraries[i] = mt_library_kind_of(profile->modules.rows[i].path);
    numbering functions = {0}, paths = {0};
    mt_status status = MT_OK;
    team->frames[MT_NO_FRAME] = (mt_team_frame){-1, MT_NO_FRAME, false, true};
    for (size_t i = 0; i < profile->frames.count && status == MT_OK; i++) {
        size_t module = MIN((size_t)profile->frames.rows[i].module, profile->modules.count);
        status = read_frame(team, (int32_t)i, libraries[module], &functions, &paths);
    }
    mt_hash_free(&functions);
    mt_hash_free(&paths);
    free(libraries);
    return status;
}

static void read_stacks(mt_team *team)
{
    MT_EACH (row, &team->profile->stacks) {
        if (!mt_team_knows(team, row->thread, row->frame, row->state))
            continue;
        const mt_team_frame *frame = &team->frames[row->frame];
        team->threads[row->thread].uses_openmp |= frame->is_in_openmp;
        if (!mt_doing_is_work(row->state) || frame->function < 0)
            continue;
        struct mt_team_function *function = &team->functions.rows[frame->function];
        if (function->thread < 0)
            function->thread = row->thread;
        function->is_shared |= function->thread != row->thread;
    }
    MT_EACH (row, &team->profile->stacks)
        if (mt_team_knows(team, row->thread, row->frame, row->state) &&
            mt_doing_is_work(row->state) && mt_team_shares(team, row->frame))
            mt_add(&team->threads[row->thread].shared_ns, row->duration_ns);
}

static void read_times(mt_team *team, const mt_stack_sample_row *samples, size_t count)
{
    MT_EACH (row, &team->profile->times)
        if (mt_team_knows(team, row->thread, MT_NO_FRAME, row->state) &&
            row->state != MT_DOING_PAUSED) {
            mt_add(&team->threads[row->thread].state_ns[row->state], row->duration_ns);
            mt_add(&team->threads[row->thread].life_ns, row->duration_ns);
        }
    for (const mt_stack_sample_row *row = samples; count--; row++) {
        if (!mt_team_knows(team, row->thread, row->frame, row->state))
            continue;
        mt_team_thread *thread = &team->threads[row->thread];
        bool is_first = thread->first_ns == thread->last_ns;
        int64_t end_ns = mt_plus(row->start_ns, row->duration_ns);
        thread->first_ns = is_first ? row->start_ns : MIN(thread->first_ns, row->start_ns);
        thread->last_ns = is_first ? end_ns : MAX(thread->last_ns, end_ns);
    }
}

static double work_ns(const mt_team_thread *thread)
{
    return (double)thread->state_ns[MT_DOING_USER] + (double)thread->state_ns[MT_DOING_KERNEL];
}

static bool openmp_matters(const mt_team *team)
{
    double parallel_ns = 0;
    MT_EACH (row, &team->profile->stacks)
        if (mt_team_knows(team, row->thread, row->frame, row->state) &&
            row->state != MT_DOING_IDLE && team->frames[row->frame].is_in_openmp)
            parallel_ns += (double)row->duration_ns;
    return parallel_ns > LEAST_SHARED_WORK * (double)team->threads[0].life_ns;
}

/* A logger or a library's helper works little, and in code of its own. */
static bool works(const mt_team_thread *thread)
{
    bool shares = (double)thread->shared_ns > work_ns(thread) / 2;
    double least_ns = (shares ? LEAST_SHARED_WORK : LEAST_OWN_WORK) * (double)thread->life_ns;
    return work_ns(thread) > 0 &&
           work_ns(thread) + (double)thread->state_ns[MT_DOING_PREEMPTED] >= least_ns;
}

static bool is_in_pool(const mt_team *team, size_t index, bool of_openmp)
{
    const mt_team_thread *thread = &team->threads[index];
    return index > 0 && thread->is_member && thread->uses_openmp == of_openmp;
}

typedef struct {
    int64_t time_ns;
    int change;
} birth_or_death;

static int by_time(const void *a, const void *b)
{
    const birth_or_death *x = a, *y = b;
    return MT_ORDER(x->time_ns, y->time_ns);
}

/* By the middle half of each life, since a sample may reach past its ends. */
static mt_status count_on_timeline(const mt_team *team, bool of_openmp, int *most)
{
    birth_or_death *events = calloc(2 * team->profile->threads.count, sizeof *events);
    if (!events)
        return mt_fail_memory();
    size_t count = 0;
    for (size_t i = 0; i < team->profile->threads.count; i++) {
        const mt_team_thread *thread = &team->threads[i];
        int64_t quarter_ns = mt_minus(thread->last_ns, thread->first_ns) / 4;
        if (!is_in_pool(team, i, of_openmp) || quarter_ns <= 0)
            continue;
        events[count++] = (birth_or_death){thread->first_ns + quarter_ns, 1};
        events[count++] = (birth_or_death){thread->last_ns - quarter_ns, -1};
    }
    qsort(events, count, sizeof *events, by_time);
    int alive = 0;
    for (size_t i = 0; i < count; i++) {
        alive += events[i].change;
        *most = MAX(*most, alive);
    }
    free(events);
    return MT_OK;
}

/* OpenMP's threads stay once they are made, but for those of nested regions. */
static int count_by_lives(const mt_team *team, bool of_openmp)
{
    int64_t longest_ns = 0;
    double count = 0, rank_ns = (double)team->threads[0].life_ns;
    for (size_t i = 0; i < team->profile->threads.count; i++)
        if (is_in_pool(team, i, of_openmp))
            longest_ns = MAX(longest_ns, team->threads[i].life_ns);
    for (size_t i = 0; i < team->profile->threads.count; i++) {
        int64_t life_ns = team->threads[i].life_ns;
        if (is_in_pool(team, i, of_openmp))
            count +=
                of_openmp && life_ns > longest_ns / 10 * 9 ? 1 : MIN((double)life_ns / rank_ns, 1);
    }
    return (int)(count + 0.5);
}

static mt_status count_pool(const mt_team *team, bool of_openmp, int *count)
{
    *count = 0;
    MT_TRY(count_on_timeline(team, of_openmp, count));
    if (!*count)
        *count = count_by_lives(team, of_openmp);
    return MT_OK;
}

static bool main_hands_out(const mt_team *team, int workers)
{
    double busy_ns = 0;
    for (size_t i = 0; i < team->profile->threads.count; i++)
        if (is_in_pool(team, i, false))
            busy_ns +=
                (double)(team->threads[i].life_ns - team->threads[i].state_ns[MT_DOING_IDLE]);
    const int64_t *main_ns = team->threads[0].state_ns;
    return (double)main_ns[MT_DOING_IDLE] + (double)main_ns[MT_DOING_SLEEP] >=
           0.9 * busy_ns / workers;
}

/* Two pools, such as OpenMP's and a BLAS's, take turns on the same cores. */
static mt_status choose_members(mt_team *team)
{
    bool has_openmp = openmp_matters(team);
    for (size_t i = 0; i < team->profile->threads.count; i++) {
        mt_team_thread *thread = &team->threads[i];
        thread->is_member = i == 0 || (team->profile->threads.rows[i].role != MT_THREAD_MPI &&
                                       (thread->uses_openmp ? has_openmp : works(thread)));
    }
    int openmp_workers, own_workers;
    MT_TRY(count_pool(team, true, &openmp_workers));
    MT_TRY(count_pool(team, false, &own_workers));
    team->has_own_pool = own_workers > 0;
    team->main_hands_out = own_workers > 0 && main_hands_out(team, own_workers);
    team->width = MAX(1 + openmp_workers, !team->main_hands_out + own_workers);
    return MT_OK;
}

mt_status mt_team_find(mt_team *team, const mt_profile *profile, const mt_stack_sample_row *samples,
                       size_t sample_count)
{
    mt_team_frame *frames = calloc(profile->frames.count + 1, sizeof *frames);
    *team = (mt_team){.profile = profile,
                      .threads = calloc(profile->threads.count + 1, sizeof *team->threads),
                      .frames = frames ? frames + 1 : NULL};
    if (!team->threads || !frames)
        return mt_fail_memory();
    MT_TRY(read_frames(team));
    read_stacks(team);
    read_times(team, samples, sample_count);
    return team->threads[0].life_ns > 0 ? choose_members(team) : MT_OK;
}

void mt_team_free(mt_team *team)
{
    free(team->threads);
    free(team->frames ? team->frames - 1 : NULL);
    free(team->functions.rows);
}
