/* One rank's part of a window, while its trace is open. Times are on the node's clock. */
#ifndef MT_MODEL_WINDOW_PART_H
#define MT_MODEL_WINDOW_PART_H

#include "model/window/long_rows.h"
#include "model/window/ranges.h"

typedef struct {
    int64_t first, end;
} mt_row_range;

typedef struct {
    mt_file *file;
    mt_profile profile;
    mt_time_range span; /* within its wall time */
    bool ends_early, lacks_files;
    mt_ranges ranges; /* what counts: the span, where it has a timeline and is in the region */
    mt_row_range calls, ops; /* the rows that may bear on the span */
} mt_window_part;

/* Stack samples are in time order but for this much. */
#define MT_SAMPLE_DISORDER_NS INT64_C(5000000000)

/* Opens the stack samples a little before the span. */
static inline mt_status mt_part_open_samples(const mt_window_part *part, mt_long_rows *samples)
{
    int64_t first;
    MT_TRY(mt_long_rows_find(part->file, MT_STREAM_STACK_SAMPLES, &part->profile.info,
                             mt_minus(part->span.start_ns, MT_SAMPLE_DISORDER_NS), &first));
    mt_long_rows_open(samples, part->file, MT_STREAM_STACK_SAMPLES, NULL);
    mt_long_rows_seek(samples, first);
    return MT_OK;
}

/* The next that overlaps the span, clipped to it. */
static inline bool mt_part_next_sample(const mt_window_part *part, mt_long_rows *samples,
                                       mt_stack_sample_row *sample)
{
    for (const mt_stack_sample_row *row; (row = mt_long_rows_next(samples));) {
        if (row->start_ns > mt_plus(part->span.end_ns, MT_SAMPLE_DISORDER_NS))
            break;
        int64_t end_ns = MIN(mt_plus(row->start_ns, row->duration_ns), part->span.end_ns);
        *sample = *row;
        sample->start_ns = MAX(row->start_ns, part->span.start_ns);
        sample->duration_ns = mt_minus(end_ns, sample->start_ns);
        if (sample->duration_ns > 0)
            return true;
    }
    return false;
}

#endif
