#include "model/window/clip_files.h"

/* A use is recorded after it, so the timeline must go on for a while after the span. */
static bool has_all_uses(const mt_window_part *part)
{
    const mt_profile *profile = &part->profile;
    int64_t lost_ns =
        profile->gaps.count ? profile->gaps.rows->start_ns : profile->info.timeline_end_ns;
    bool has_opened = false;
    MT_EACH (file, &profile->files)
        has_opened |= file->opens > 0;
    return (lost_ns < 0 || lost_ns > mt_plus(part->span.end_ns, MT_SAMPLE_DISORDER_NS)) &&
           (!has_opened || mt_file_has(part->file, mt_rank_streams[MT_STREAM_FILE_USES].name));
}

/* As if the calls came evenly. Both ends of a span are rounded alike, so that spans add up. */
static int64_t part_before(const mt_file_use_row *use, int64_t count, int64_t time_ns)
{
    if (time_ns <= use->start_ns || time_ns >= use->end_ns)
        return time_ns > use->start_ns ? count : 0;
    return (int64_t)((__int128)count * (time_ns - use->start_ns) / (use->end_ns - use->start_ns));
}

static void add_use(mt_file_row *file, const mt_file_use_row *use, mt_time_range span)
{
#define ADD(count)                                                                                 \
    mt_add(&file->count, mt_minus(part_before(use, use->count, span.end_ns),                       \
                                  part_before(use, use->count, span.start_ns)))
    ADD(opens);
    ADD(reads);
    ADD(writes);
    ADD(syncs);
    ADD(bytes_read);
    ADD(bytes_written);
    ADD(duration_ns);
    ADD(mpi_ns);
#undef ADD
}

mt_status mt_clip_files(mt_window_part *part)
{
    mt_profile *profile = &part->profile;
    part->lacks_files = !has_all_uses(part);
    MT_EACH (file, &profile->files)
        *file = (mt_file_row){.path = file->path};
    mt_long_rows uses;
    mt_long_rows_open(&uses, part->file, MT_STREAM_FILE_USES, NULL);
    for (const mt_file_use_row *use; (use = mt_long_rows_next(&uses));)
        MT_EACH (range, &part->ranges)
            add_use(&profile->files.rows[use->file], use, *range);
    size_t kept = 0;
    MT_EACH (file, &profile->files)
        if (file->duration_ns || file->opens || file->bytes_read || file->bytes_written)
            profile->files.rows[kept++] = *file;
    profile->files.count = kept;
    return mt_long_rows_close(&uses);
}
