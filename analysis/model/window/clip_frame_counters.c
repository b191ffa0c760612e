#include "model/window/clip_frame_counters.h"

#include "base/bisect.h"
#include "base/hash_map.h"

typedef struct {
    struct {
        int32_t frame, event;
    } key;
    int64_t total;
} entry;

typedef MT_HASH_MAP(entry) totals;

static mt_status add_up(const mt_window_part *part, mt_long_rows *samples, mt_long_rows *counts,
                        totals *all)
{
    size_t rows = (size_t)mt_reader_rows(counts->reader);
    size_t first =
        MT_BISECT(i, 0, rows, mt_long_rows_is_below(counts, (int64_t)i, samples->index + 1));
    mt_long_rows_seek(counts, (int64_t)first);
    const mt_stack_count_row *count = mt_long_rows_next(counts);
    for (const mt_stack_sample_row *sample; count && (sample = mt_long_rows_next(samples));) {
        if (sample->start_ns > mt_plus(part->span.end_ns, MT_SAMPLE_DISORDER_NS))
            break;
        bool is_within = mt_ranges_have(&part->ranges, sample->start_ns + sample->duration_ns - 1);
        for (; count && count->sample <= samples->index; count = mt_long_rows_next(counts)) {
            entry *sum = is_within ? mt_hash_at(all, {sample->frame, count->event}) : &(entry){0};
            if (!sum)
                return mt_fail_memory();
            mt_add(&sum->total, count->value);
        }
    }
    return MT_OK;
}

static mt_status clip(mt_window_part *part, totals *all)
{
    mt_profile *profile = &part->profile;
    /* An event that did not occur in the window is 0 there, and not absent. */
    MT_EACH (whole, &profile->frame_counters)
        if (!mt_hash_at(all, {profile->frame_counters.rows->owner, whole->event}))
            return mt_fail_memory();
    profile->frame_counters.count = 0;
    mt_long_rows samples, counts;
    mt_long_rows_open(&counts, part->file, MT_STREAM_STACK_COUNTS, NULL);
    MT_TRY(counts.status);
    MT_TRY(mt_part_open_samples(part, &samples));
    MT_TRY(add_up(part, &samples, &counts, all));
    MT_TRY(mt_long_rows_close(&samples));
    MT_HASH_EACH (sum, all)
        MT_TRY(MT_APPEND(&profile->frame_counters, sum->key.frame, sum->key.event, sum->total));
    return mt_long_rows_close(&counts);
}

mt_status mt_clip_frame_counters(mt_window_part *part)
{
    if (!mt_file_has(part->file, mt_rank_streams[MT_STREAM_STACK_COUNTS].name)) {
        part->profile.frame_counters.count = 0;
        return MT_OK;
    }
    totals all = {0};
    mt_status status = clip(part, &all);
    mt_hash_free(&all);
    return status;
}
