/* The critical path is walked backwards. It stays on a rank until it comes to the end of one of
 * that rank's waits, and there moves to the rank that was waited for. */
#include "timeline/blame.h"

/* The drawing is made latest first. When it is full, it is redone more coarsely. */
typedef struct {
    mt_timeline *result;
    int64_t grain_ns; /* a segment is kept if it holds a multiple of this; 0 keeps all */
    int64_t mark_ns;  /* the last multiple before the end of the segment that was last looked at */
} drawing;

static bool is_kept(drawing *picture, const mt_path_row *segment)
{
    if (picture->grain_ns == 0 || segment->start_ns <= 0)
        return true;
    int64_t last_ns = segment->end_ns - 1;
    if (last_ns < picture->mark_ns || last_ns - picture->mark_ns >= picture->grain_ns)
        picture->mark_ns = last_ns - last_ns % picture->grain_ns;
    return picture->mark_ns >= segment->start_ns;
}

/* What is not kept goes to the segment after it. */
static inline void append(drawing *picture, mt_path_row segment)
{
    mt_path_row *rows = picture->result->path.rows;
    size_t *count = &picture->result->path.count;
    if (*count > 0 && (rows[*count - 1].rank == segment.rank || !is_kept(picture, &segment)))
        rows[*count - 1].start_ns = segment.start_ns;
    else
        rows[(*count)++] = segment;
}

static inline void draw(drawing *picture, mt_path_row segment)
{
    mt_timeline *result = picture->result;
    if (result->path.count == MT_MAX_PATH_SEGMENTS && picture->grain_ns == 0) {
        picture->grain_ns = result->totals.run_ns / (MT_MAX_PATH_SEGMENTS - 4) + 1;
        result->totals.path_sampled = 1;
        result->path.count = 0;
        for (size_t i = 0; i < MT_MAX_PATH_SEGMENTS; i++)
            append(picture, result->path.rows[i]);
    }
    append(picture, segment);
}

static inline void take_segment(drawing *picture, mt_outbox *segments, mt_path_row segment)
{
    if (segment.start_ns >= segment.end_ns)
        return;
    draw(picture, segment);
    *(mt_segment *)mt_outbox_add(segments, segment.rank) =
        (mt_segment){segment.start_ns, segment.end_ns};
}

mt_status mt_path_walk(mt_blame *blame, mt_outbox *segments, int32_t last_rank)
{
    const mt_merge *merge = blame->merge;
    mt_timeline *result = merge->result;
    drawing picture = {result, 0, 0};
    if (!mt_array_at(&result->path, MT_MAX_PATH_SEGMENTS - 1))
        return mt_fail_memory();
    result->path.count = 0;
    mt_path_row segment = {last_rank, .end_ns = mt_merge_end_ns(merge, last_rank)};
    mt_inbox jumps = mt_inbox_open(&blame->jumps, 0);
    for (const mt_jump *jump; (jump = mt_inbox_next(&jumps));) {
        if (jump->rank != segment.rank)
            continue;
        segment.start_ns = -jump->minus_time_ns;
        take_segment(&picture, segments, segment);
        segment = (mt_path_row){jump->cause_rank, .start_ns = 0, .end_ns = segment.start_ns};
    }
    mt_inbox_close(&jumps);
    segment.start_ns = mt_merge_start_ns(merge, segment.rank);
    take_segment(&picture, segments, segment);
    for (size_t a = 0, b = result->path.count; a + 1 < b; a++, b--) {
        segment = result->path.rows[a];
        result->path.rows[a] = result->path.rows[b - 1];
        result->path.rows[b - 1] = segment;
    }
    return MT_OK;
}
