#include "papi/hl/thread.h"

#include <string.h>

enum { MAX_SAMPLE_SIZE = MT_HL_FIRST_EVENT + MT_HL_MAX_EVENTS, RECENT_NAMES = 8 };

/* From this size on glibc maps an array, and grows it without copying. Unused pages cost nothing.
 */
enum { FIRST_ARRAY_BYTES = 128 << 10 };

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

static int64_t *sample_of(const mt_hl_thread *thread, int64_t region)
{
    return thread->region_samples.rows + (size_t)region * mt_hl_sample_size(thread->settings);
}

/* What has passed since the region began. */
static mt_status measure(mt_hl_thread *thread, int64_t region, int64_t *result)
{
    int64_t now[MAX_SAMPLE_SIZE];
    size_t size = mt_hl_sample_size(thread->settings);
    MT_TRY(take_sample(thread, now));
    const int64_t *start = sample_of(thread, region);
    for (size_t i = 0; i < size; i++) {
        bool is_instant =
            i >= MT_HL_FIRST_EVENT && thread->settings->events[i - MT_HL_FIRST_EVENT].is_instant;
        /* A scaled or derived count may fall between two readings. */
        result[i] = is_instant ? now[i] : now[i] > start[i] ? now[i] - start[i] : 0;
    }
    return MT_OK;
}

/* A loop repeats a few names, which then share one copy each. */
static const char *keep_name(mt_hl_thread *thread, const char *name)
{
    for (size_t back = 1; back <= RECENT_NAMES && back <= thread->regions.count; back++) {
        const char *known = thread->regions.rows[thread->regions.count - back].name;
        if (strcmp(known, name) == 0)
            return known;
    }
    return mt_pool_copy(&thread->names, name, strlen(name));
}

static mt_status start_counting(mt_hl_thread *thread)
{
    if (!mt_array_reserve(&thread->regions, FIRST_ARRAY_BYTES / sizeof(mt_hl_region)) ||
        !mt_array_reserve(&thread->region_samples, FIRST_ARRAY_BYTES / sizeof(int64_t)))
        return mt_fail_memory();
    MT_TRY(mt_hl_settings_start(thread->settings, &thread->set));
    thread->is_counting = true;
    return MT_OK;
}

FLAT mt_status mt_hl_thread_begin(mt_hl_thread *thread, const char *name)
{
    if (!thread->is_counting)
        MT_TRY(start_counting(thread));

    size_t index = thread->regions.count, depth = thread->open_regions.count;
    size_t last_value = (index + 1) * mt_hl_sample_size(thread->settings) - 1;
    if (!(name = keep_name(thread, name)) || !mt_array_reserve(&thread->regions, index) ||
        !mt_array_reserve(&thread->region_samples, last_value) ||
        !mt_array_reserve(&thread->open_regions, depth))
        return mt_fail_memory();

    /* All memory is touched before the reading, so that the region is not charged for it. */
    int64_t parent = depth ? thread->open_regions.rows[depth - 1].region : MT_HL_NONE;
    thread->regions.rows[index] = (mt_hl_region){name, parent, MT_HL_NONE, true};
    thread->open_regions.rows[depth] = (mt_hl_open_region){(int64_t)index, MT_HL_NONE};
    thread->region_samples.rows[last_value] = 0;
    MT_TRY(take_sample(thread, sample_of(thread, (int64_t)index)));
    thread->regions.count++;
    thread->open_regions.count++;
    thread->region_samples.count = last_value + 1;
    return MT_OK;
}

static mt_status find_open(const mt_hl_thread *thread, const char *name, size_t *depth)
{
    for (*depth = thread->open_regions.count; (*depth)-- > 0;)
        if (strcmp(thread->regions.rows[thread->open_regions.rows[*depth].region].name, name) == 0)
            return MT_OK;
    return mt_fail(MT_ERR_INVALID, "this thread is in no region named '%s'", name);
}

mt_status mt_hl_thread_read(mt_hl_thread *thread, const char *name)
{
    size_t depth, size = mt_hl_sample_size(thread->settings), index = thread->next_reads.count;
    MT_TRY(find_open(thread, name, &depth));
    mt_hl_open_region *open = &thread->open_regions.rows[depth];
    if (!mt_array_at(&thread->read_samples, (index + 1) * size - 1))
        return mt_fail_memory();
    MT_TRY(measure(thread, open->region, thread->read_samples.rows + index * size));
    if (!mt_array_push(&thread->next_reads))
        return mt_fail_memory();

    if (open->last_read == MT_HL_NONE)
        thread->regions.rows[open->region].first_read = (int64_t)index;
    else
        thread->next_reads.rows[open->last_read] = (int64_t)index;
    open->last_read = (int64_t)index;
    thread->next_reads.rows[index] = MT_HL_NONE;
    return MT_OK;
}

FLAT mt_status mt_hl_thread_end(mt_hl_thread *thread, const char *name)
{
    size_t depth;
    MT_TRY(find_open(thread, name, &depth));
    mt_hl_open_region *open = &thread->open_regions.rows[depth];
    MT_TRY(measure(thread, open->region, sample_of(thread, open->region)));
    thread->regions.rows[open->region].is_open = false;
    if (--thread->open_regions.count > depth)
        memmove(open, open + 1, (thread->open_regions.count - depth) * sizeof *open);
    return MT_OK;
}

void mt_hl_thread_stop(mt_hl_thread *thread)
{
    if (thread->set)
        mt_event_set_destroy(thread->set);
    thread->set = NULL;
    thread->is_counting = false;
    thread->open_regions.count = 0;
}
