#include "model/fold_code.h"

#include <string.h>

#include "base/rows.h"
#include "model/callers.h"

/* The ranks of a job share these, so that its tables fit in memory whatever its size. A rank with
 * more rows than its share has the smallest summed. */
enum { JOB_STACKS = 6000000, JOB_IDLE = 1000000, JOB_FILES = 1000000 };

static size_t share_of(const mt_job *job, int32_t rows)
{
    return (size_t)MAX(rows / job->info.ranks, 8);
}

static int32_t job_frame(const int32_t *frames, int32_t frame)
{
    return frame < 0 ? MT_NO_FRAME : frames[frame];
}

/* Sorts the rows from `first` on, and leaves one of those that are equal, with their sum. */
#define JOIN_EQUAL(array, first, compare, add)                                                     \
    do {                                                                                           \
        MT_SORT_FROM(array, first, compare);                                                       \
        size_t kept = (first);                                                                     \
        for (size_t i = (first); i < (array)->count; i++)                                          \
            if (kept > (first) && compare(&(array)->rows[kept - 1], &(array)->rows[i]) == 0)       \
                add(&(array)->rows[kept - 1], &(array)->rows[i]);                                  \
            else                                                                                   \
                (array)->rows[kept++] = (array)->rows[i];                                          \
        (array)->count = kept;                                                                     \
    } while (0)

static int by_thread_and_frame(const void *first, const void *second)
{
    const mt_job_stack *a = first, *b = second;
    if (a->thread != b->thread)
        return MT_ORDER(a->thread, b->thread);
    return a->frame != b->frame ? MT_ORDER(a->frame, b->frame) : MT_ORDER(a->state, b->state);
}

static int by_falling_duration(const void *first, const void *second)
{
    const mt_job_stack *a = first, *b = second;
    return a->duration_ns != b->duration_ns ? MT_ORDER(b->duration_ns, a->duration_ns)
                                            : by_thread_and_frame(a, b);
}

static void add_stack(mt_job_stack *sum, const mt_job_stack *more)
{
    mt_add(&sum->duration_ns, more->duration_ns);
}

static void join_stacks(mt_job *job, size_t first)
{
    JOIN_EQUAL(&job->stacks, first, by_thread_and_frame, add_stack);
}

/* The smallest stacks lose their callers first, and if that is not enough their routine. */
static mt_status bound_stacks(mt_fold *fold, size_t first)
{
    mt_job *job = fold->job;
    size_t most = share_of(job, JOB_STACKS);
    for (int round = 0; round < 2 && job->stacks.count - first > most; round++) {
        fold->has_cut_stacks = true;
        MT_SORT_FROM(&job->stacks, first, by_falling_duration);
        for (size_t i = first + (round ? most - most / 8 : most / 2); i < job->stacks.count; i++) {
            int32_t *frame = &job->stacks.rows[i].frame;
            if (round == 0 && *frame >= 0)
                MT_TRY(
                    mt_frame_index_add_cut(fold->frames, job->frames.rows[*frame].routine, frame));
            else
                *frame = MT_NO_FRAME;
        }
        join_stacks(job, first);
    }
    return MT_OK;
}

static mt_status add_stacks(mt_fold *fold, const mt_profile *profile, const int32_t *frames)
{
    mt_job *job = fold->job;
    size_t first = job->stacks.count;
    MT_EACH (stack, &profile->stacks)
        if (stack->duration_ns > 0)
            MT_TRY(MT_APPEND(&job->stacks, profile->info.rank, stack->thread,
                             job_frame(frames, stack->frame), stack->state, stack->duration_ns));
    join_stacks(job, first);
    return bound_stacks(fold, first);
}

static int by_routine_and_event(const void *first, const void *second)
{
    const mt_job_routine_count *a = first, *b = second;
    return a->routine != b->routine ? MT_ORDER(a->routine, b->routine)
                                    : MT_ORDER(a->event, b->event);
}

static void add_count(mt_job_routine_count *sum, const mt_job_routine_count *more)
{
    mt_add(&sum->total, more->total);
}

static void join_counts(mt_job *job, size_t first)
{
    JOIN_EQUAL(&job->routine_counters, first, by_routine_and_event, add_count);
}

/* Keeps the counts of the routines that run the rank's largest stacks. */
static mt_status bound_counts(mt_job *job, size_t first_stack, size_t first, size_t most_routines)
{
    MT_HASH_MAP(struct { int32_t key; }) wanted = {0};
    bool has_room = true;
    MT_SORT_FROM(&job->stacks, first_stack, by_falling_duration);
    for (size_t i = first_stack; i < job->stacks.count && wanted.count < most_routines; i++)
        if (job->stacks.rows[i].frame >= 0)
            has_room &= !!mt_hash_at(&wanted, job->frames.rows[job->stacks.rows[i].frame].routine);
    MT_SORT_FROM(&job->stacks, first_stack, by_thread_and_frame);
    size_t kept = first;
    for (size_t i = first; i < job->routine_counters.count; i++)
        if (mt_hash_find(&wanted, job->routine_counters.rows[i].routine))
            job->routine_counters.rows[kept++] = job->routine_counters.rows[i];
    job->routine_counters.count = kept;
    mt_hash_free(&wanted);
    return has_room ? MT_OK : mt_fail_memory();
}

static mt_status add_counts(mt_fold *fold, const mt_profile *profile, const int32_t *frames,
                            size_t first_stack)
{
    mt_job *job = fold->job;
    size_t first = job->routine_counters.count, most = share_of(job, MT_JOB_ROUTINE_COUNTS);
    MT_EACH (share, &profile->frame_counters)
        if (share->owner >= 0 && share->total >= 0)
            MT_TRY(MT_APPEND(&job->routine_counters, profile->info.rank,
                             job->frames.rows[frames[share->owner]].routine,
                             fold->event_rows.rows[share->event], share->total));
    join_counts(job, first);
    size_t count = job->routine_counters.count - first, routines = 0;
    if (count <= most)
        return MT_OK;
    const mt_job_routine_count *rows = &job->routine_counters.rows[first];
    for (size_t i = 0; i < count; i++)
        routines += i == 0 || rows[i].routine != rows[i - 1].routine;
    return bound_counts(job, first_stack, first, routines * most / count);
}

static mt_status add_paths(mt_fold *fold, const mt_profile *profile, const int32_t *frames)
{
    mt_job *job = fold->job;
    MT_EACH (path, &profile->site_paths) {
        int32_t site = mt_job_site_of(job, profile->info.rank, path->site);
        int32_t frame = job_frame(frames, path->frame);
        mt_fold_path *entry = mt_hash_at(&fold->paths, {site, frame});
        if (!entry)
            return mt_fail_memory();
        if (fold->paths.count > job->paths.count) {
            entry->row = job->paths.count;
            MT_TRY(MT_APPEND(&job->paths, site, frame, frame, .wait_ns = MT_ABSENT));
        }
        mt_add(&job->paths.rows[entry->row].duration_ns, path->duration_ns);
        mt_add(&job->paths.rows[entry->row].estimated_ns, path->estimated_ns);
    }
    return MT_OK;
}

static mt_status add_times(mt_job *job, const mt_profile *profile)
{
    if (profile->times.count == 0)
        return MT_OK;
    size_t first = job->times.count;
    for (size_t thread = 0; thread < profile->threads.count; thread++)
        MT_TRY(MT_APPEND(&job->times, .rank = profile->info.rank, .thread = (int32_t)thread));
    MT_EACH (time, &profile->times)
        mt_add(&job->times.rows[first + (size_t)time->thread].state_ns[time->state],
               time->duration_ns);
    return MT_OK;
}

static int by_cause(const void *first, const void *second)
{
    const mt_idle_row *a = &((const mt_job_idle *)first)->row;
    const mt_idle_row *b = &((const mt_job_idle *)second)->row;
    if (a->frame != b->frame)
        return MT_ORDER(a->frame, b->frame);
    return a->kind != b->kind ? MT_ORDER(a->kind, b->kind) : MT_ORDER(a->state, b->state);
}

static int by_falling_idle_time(const void *first, const void *second)
{
    const mt_job_idle *a = first, *b = second;
    return a->row.idle_ns != b->row.idle_ns ? MT_ORDER(b->row.idle_ns, a->row.idle_ns)
                                            : by_cause(a, b);
}

static void add_idle_time(mt_job_idle *sum, const mt_job_idle *more)
{
    mt_add(&sum->row.idle_ns, more->row.idle_ns);
    mt_add(&sum->row.busy_ns, more->row.busy_ns);
}

static void join_idle(mt_job *job, size_t first)
{
    JOIN_EQUAL(&job->idle, first, by_cause, add_idle_time);
}

static mt_status add_idle(mt_job *job, const mt_profile *profile, const int32_t *frames)
{
    size_t first = job->idle.count;
    MT_EACH (idle, &profile->idle)
        MT_TRY(MT_APPEND(&job->idle, profile->info.rank,
                         {job_frame(frames, idle->frame), idle->kind, idle->state,
                          MAX(idle->idle_ns, 0), MAX(idle->busy_ns, 0)}));
    join_idle(job, first);
    MT_SORT_FROM(&job->idle, first, by_falling_idle_time);
    for (size_t i = first + share_of(job, JOB_IDLE); i < job->idle.count; i++)
        job->idle.rows[i].row.frame = MT_NO_FRAME;
    join_idle(job, first);
    return MT_OK;
}

static int by_falling_file_time(const void *first, const void *second)
{
    const mt_file_row *a = &((const mt_job_file *)first)->row;
    const mt_file_row *b = &((const mt_job_file *)second)->row;
    return a->duration_ns != b->duration_ns ? MT_ORDER(b->duration_ns, a->duration_ns)
                                            : strcmp(a->path, b->path);
}

static mt_status add_files(mt_job *job, const mt_profile *profile)
{
    size_t first = job->files.count, end = first + share_of(job, JOB_FILES);
    MT_EACH (file, &profile->files)
        MT_TRY(MT_APPEND(&job->files, profile->info.rank, *file));
    MT_SORT_FROM(&job->files, first, by_falling_file_time);
    for (; job->files.count > end; job->files.count--) {
        mt_file_add(&job->files.rows[end - 1].row, &job->files.rows[job->files.count - 1].row);
        job->files.rows[end - 1].row.path = "(other folders)";
    }
    for (size_t i = first; i < job->files.count; i++)
        MT_TRY(mt_job_keep(job, job->files.rows[i].row.path, &job->files.rows[i].row.path));
    return MT_OK;
}

mt_status mt_fold_code(mt_fold *fold, const mt_profile *profile, const int32_t *frames)
{
    mt_job *job = fold->job;
    size_t first_stack = job->stacks.count;
    MT_TRY(add_stacks(fold, profile, frames));
    MT_TRY(add_counts(fold, profile, frames, first_stack));
    MT_TRY(add_paths(fold, profile, frames));
    MT_TRY(add_times(job, profile));
    MT_TRY(add_idle(job, profile, frames));
    MT_TRY(add_files(job, profile));
    MT_EACH (reading, &profile->memory)
        MT_TRY(MT_APPEND(&job->memory, profile->info.rank,
                         MAX(mt_minus(reading->time_ns, profile->info.start_ns), 0),
                         reading->rss_bytes));
    return MT_OK;
}

mt_status mt_fold_finish_code(mt_fold *fold)
{
    if (fold->has_cut_stacks)
        MT_TRY(mt_job_note_add(fold->job, MT_NOTE_REMARK,
                               "a job of this size keeps %zu stacks for each rank; the smallest of "
                               "the rest are summed by their innermost function",
                               share_of(fold->job, JOB_STACKS)));
    return mt_callers_find(fold->job);
}
