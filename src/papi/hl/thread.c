#include "papi/hl/thread.h"

#include <string.h>

enum { MAX_SAMPLE_SIZE = MT_HL_FIRST_EVENT + MT_HL_MAX_EVENTS };

/* The callers are flattened: after a system call the CPU mispredicts the return from each frame. */
#define FLAT __attribute__((flatten))

static mt_status take_sample(mt_hl_thread *thread, int64_t *sample)
{
    if (mt_hl_sample_size(thread->settings) > MT_HL_FIRST_EVENT) {
        MT_TRY(mt_event_set_read(thread->set, sample + MT_HL_FIRST_EVENT));
        thread->was_scaled |= mt_event_set_was_scaled(thread->set);
    }
    sample[MT_HL_TICKS] = (int64_t)mt_clock_ticks();
    return MT_OK;
}

static int64_t *sample_of(const mt_hl_thread *thread, size_t depth)
{
    return thread->start_samples.rows + depth * mt_hl_sample_size(thread->settings);
}

/* What has passed since the region began. */
static mt_status measure(mt_hl_thread *thread, size_t depth, int64_t *result)
{
    int64_t *now = result;
    size_t size = mt_hl_sample_size(thread->settings);
    MT_TRY(take_sample(thread, now));
    const int64_t *start = sample_of(thread, depth);
    for (size_t i = 0; i < size; i++) {
        bool is_instant =
            i >= MT_HL_FIRST_EVENT && thread->settings->events[i - MT_HL_FIRST_EVENT].is_instant;
        /* A scaled or derived count may fall between two readings. */
        result[i] = is_instant ? now[i] : now[i] > start[i] ? now[i] - start[i] : 0;
    }
    return MT_OK;
}

static const char *keep_name(mt_hl_thread *thread, const char *name)
{
    const char **recent = &thread->recent_names[(uintptr_t)name % MT_COUNT(thread->recent_names)];
    if (*recent && strcmp(*recent, name) == 0)
        return *recent;
    const mt_hl_name *known = mt_hash_find(&thread->names, name);
    if (!known && (name = mt_pool_copy(&thread->texts, name, strlen(name))))
        known = mt_hash_at(&thread->names, name);
    return *recent = known ? known->key : NULL;
}

static mt_status start_counting(mt_hl_thread *thread)
{
    thread->passes.width = MT_HL_PASS_SAMPLE + mt_hl_sample_size(thread->settings);
    thread->reads.width = MT_HL_READ_SAMPLE + mt_hl_sample_size(thread->settings);
    thread->passes.directory = thread->reads.directory = thread->settings->directory;
    MT_TRY(mt_hl_settings_start(thread->settings, &thread->set));
    thread->is_counting = true;
    return MT_OK;
}

FLAT mt_status mt_hl_thread_begin(mt_hl_thread *thread, const char *name)
{
    if (!thread->is_counting)
        MT_TRY(start_counting(thread));

    size_t depth = thread->open_regions.count;
    size_t last_value = (depth + 1) * mt_hl_sample_size(thread->settings) - 1;
    int64_t *pass = NULL;
    if (!(name = keep_name(thread, name)) || !mt_array_reserve(&thread->open_regions, depth) ||
        !mt_array_reserve(&thread->start_samples, last_value))
        return mt_fail_memory();
    MT_TRY(mt_hl_log_reserve(&thread->passes, &pass));

    /* All memory is touched before the reading, so that the region is not charged for it. */
    pass[MT_HL_PASS_PARENT] = depth ? thread->open_regions.rows[depth - 1].pass : MT_HL_NONE;
    pass[MT_HL_PASS_FIRST_READ] = MT_HL_NONE;
    pass[MT_HL_PASS_NAME] = 0;
    thread->open_regions.rows[depth] = (mt_hl_open_region){name, thread->passes.count, MT_HL_NONE};
    thread->start_samples.rows[last_value] = 0;
    MT_TRY(take_sample(thread, sample_of(thread, depth)));
    thread->passes.count++;
    thread->open_regions.count++;
    return MT_OK;
}

static mt_status find_open(const mt_hl_thread *thread, const char *name, size_t *depth)
{
    for (*depth = thread->open_regions.count; (*depth)-- > 0;)
        if (strcmp(thread->open_regions.rows[*depth].name, name) == 0)
            return MT_OK;
    return mt_fail(MT_ERR_INVALID, "this thread is in no region named '%s'", name);
}

mt_status mt_hl_thread_read(mt_hl_thread *thread, const char *name)
{
    size_t depth;
    int64_t *reading = NULL, index = thread->reads.count;
    MT_TRY(find_open(thread, name, &depth));
    mt_hl_open_region *open = &thread->open_regions.rows[depth];
    MT_TRY(mt_hl_log_reserve(&thread->reads, &reading));
    reading[MT_HL_READ_NEXT] = MT_HL_NONE;
    MT_TRY(measure(thread, depth, reading + MT_HL_READ_SAMPLE));
    if (open->last_read == MT_HL_NONE)
        MT_TRY(mt_hl_log_change(&thread->passes, open->pass, MT_HL_PASS_FIRST_READ, &index, 1));
    else
        MT_TRY(mt_hl_log_change(&thread->reads, open->last_read, MT_HL_READ_NEXT, &index, 1));
    open->last_read = thread->reads.count++;
    return MT_OK;
}

FLAT mt_status mt_hl_thread_end(mt_hl_thread *thread, const char *name)
{
    size_t depth, size = mt_hl_sample_size(thread->settings);
    MT_TRY(find_open(thread, name, &depth));
    mt_hl_open_region *open = &thread->open_regions.rows[depth];
    int64_t name_and_sample[1 + MAX_SAMPLE_SIZE];
    name_and_sample[0] = (int64_t)(intptr_t)open->name;
    MT_TRY(measure(thread, depth, name_and_sample + 1));
    MT_TRY(
        mt_hl_log_change(&thread->passes, open->pass, MT_HL_PASS_NAME, name_and_sample, 1 + size));
    size_t inner = --thread->open_regions.count - depth;
    if (inner) {
        memmove(open, open + 1, inner * sizeof *open);
        memmove(sample_of(thread, depth), sample_of(thread, depth + 1),
                inner * size * sizeof(int64_t));
    }
    return MT_OK;
}

void mt_hl_thread_stop(mt_hl_thread *thread)
{
    if (thread->set)
        mt_event_set_destroy(thread->set);
    thread->set = NULL;
    thread->is_counting = false;
    if (thread->open_regions.count && !thread->abandoned)
        thread->abandoned_name = thread->open_regions.rows->name;
    thread->abandoned += thread->open_regions.count;
    thread->open_regions.count = 0;
}
