#include "timeline/path/path.h"

#include "timeline/engine/shuffle_reader.h"

typedef struct {
    int64_t minus_time_ns;
    int32_t rank, cause_rank;
} jump;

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

static inline void take_segment(drawing *picture, mt_shuffle_writer *segments, mt_path_row segment)
{
    if (segment.start_ns >= segment.end_ns)
        return;
    draw(picture, segment);
    *mt_shuffle_add(segments, segment.rank, mt_segment) =
        (mt_segment){segment.start_ns, segment.end_ns};
}

static void reverse_drawing(mt_timeline *result)
{
    for (size_t a = 0, b = result->path.count; a + 1 < b; a++, b--) {
        mt_path_row segment = result->path.rows[a];
        result->path.rows[a] = result->path.rows[b - 1];
        result->path.rows[b - 1] = segment;
    }
}

static void walk(mt_shuffle *jumps, const mt_ranks *ranks, mt_shuffle_writer *segments,
                 mt_timeline *result)
{
    drawing picture = {result, 0, 0};
    int32_t last_rank = mt_ranks_last_active(ranks);
    mt_path_row segment = {last_rank, .end_ns = mt_rank_active_until_ns(ranks, last_rank)};
    mt_shuffle_reader reader = mt_shuffle_reader_open(jumps, 0);
    for (const jump *next; (next = mt_shuffle_next(&reader, jump));) {
        if (next->rank != segment.rank || -next->minus_time_ns > segment.end_ns)
            continue;
        segment.start_ns = -next->minus_time_ns;
        take_segment(&picture, segments, segment);
        segment = (mt_path_row){next->cause_rank, .start_ns = 0, .end_ns = segment.start_ns};
    }
    mt_shuffle_reader_close(&reader);
    segment.start_ns = mt_rank_start_ns(ranks, segment.rank);
    take_segment(&picture, segments, segment);
    reverse_drawing(result);
}

mt_status mt_path_walk(mt_path *path, const mt_ranks *ranks, mt_shuffle *segments,
                       mt_timeline *result)
{
    if (!mt_array_reserve(&result->path, MT_MAX_PATH_SEGMENTS - 1))
        return mt_fail_memory();
    mt_shuffle_writer_flush(&path->writer);
    mt_shuffle_writer_close(&path->writer);
    mt_shuffle_sort(&path->jumps);
    MT_TRY(mt_shuffle_writer_open(&path->writer, segments));
    walk(&path->jumps, ranks, &path->writer, result);
    mt_shuffle_writer_flush(&path->writer);
    MT_TRY(mt_shuffle_status(&path->jumps));
    return mt_shuffle_status(segments);
}

mt_status mt_path_open(mt_path *path, mt_scratch *scratch)
{
    mt_shuffle_open(&path->jumps, sizeof(jump), 1, scratch);
    return mt_shuffle_writer_open(&path->writer, &path->jumps);
}

void mt_path_take(mt_path *path, const mt_outcome *outcomes, size_t count)
{
    for (const mt_outcome *outcome = outcomes; outcome < outcomes + count; outcome++)
        if (outcome->cause_rank >= 0)
            *mt_shuffle_add(&path->writer, 0, jump) =
                (jump){-outcome->wait.end_ns, outcome->rank, outcome->cause_rank};
}

void mt_path_close(mt_path *path)
{
    mt_shuffle_writer_close(&path->writer);
    mt_shuffle_close(&path->jumps);
}
