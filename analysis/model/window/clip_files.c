#include "model/window/clip_files.h"

#include "model/code.h"
#include "timeline/shares/bins.h"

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
static int64_t part_within(const mt_file_use_row *use, int64_t count, mt_time_range span)
{
    return mt_minus(mt_part_before(span.end_ns, use->start_ns, use->end_ns, count),
                    mt_part_before(span.start_ns, use->start_ns, use->end_ns, count));
}

static void add_use(mt_file_row *file, const mt_file_use_row *use, mt_time_range span)
{
    mt_file_add(file, &(mt_file_row){.opens = part_within(use, use->opens, span),
                                     .reads = part_within(use, use->reads, span),
                                     .writes = part_within(use, use->writes, span),
                                     .syncs = part_within(use, use->syncs, span),
                                     .bytes_read = part_within(use, use->bytes_read, span),
                                     .bytes_written = part_within(use, use->bytes_written, span),
                                     .duration_ns = part_within(use, use->duration_ns, span),
                                     .mpi_ns = part_within(use, use->mpi_ns, span)});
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
