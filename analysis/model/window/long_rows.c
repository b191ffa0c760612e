#include "model/window/long_rows.h"

#include <assert.h>

void mt_long_rows_open(mt_long_rows *rows, mt_file *file, mt_rank_stream stream,
                       const char *columns)
{
    rows->row_size = mt_rank_streams[stream].row_size;
    assert(rows->row_size <= sizeof *rows->space);
    rows->status = mt_reader_open(file, &mt_rank_streams[stream], columns, &rows->reader);
    mt_long_rows_seek(rows, 0);
}

void mt_long_rows_seek(mt_long_rows *rows, int64_t index)
{
    if (rows->reader)
        mt_reader_seek(rows->reader, index);
    rows->index = index - 1;
    rows->next = rows->count = 0;
    rows->batch = 1;
}

/* After a seek, one row is often all that is wanted. */
bool mt_long_rows_refill(mt_long_rows *rows)
{
    rows->next = rows->count = 0;
    if (rows->status == MT_OK)
        rows->status = mt_reader_read(rows->reader, rows->space, rows->batch, &rows->count);
    rows->batch = MT_LONG_ROWS_BATCH;
    return rows->count > 0;
}

mt_status mt_long_rows_close(mt_long_rows *rows)
{
    mt_reader_close(rows->reader);
    rows->reader = NULL;
    return rows->status;
}

bool mt_long_rows_is_below(mt_long_rows *rows, int64_t index, int64_t value)
{
    mt_long_rows_seek(rows, index);
    const int64_t *first = mt_long_rows_next(rows);
    return first && *first < value;
}

/* Each look inflates a chunk, so the search begins where an even pace would put that time. */
mt_status mt_long_rows_find(mt_file *file, mt_rank_stream stream, const mt_rank_info *info,
                            int64_t time_ns, int64_t *index)
{
    mt_long_rows rows;
    mt_long_rows_open(&rows, file, stream, "start_ns");
    int64_t first = 0, last = rows.reader ? mt_reader_rows(rows.reader) : 0;
    double share = (double)mt_minus(time_ns, info->start_ns) /
                   (double)MAX(mt_minus(info->end_ns, info->start_ns), 1);
    int64_t guess = (int64_t)(MIN(MAX(share, 0), 1) * (double)(last - 1));
    for (int64_t step = 64; first < last; step = MIN(4 * step, last)) {
        if (guess < first || guess >= last)
            guess = first + (last - first) / 2;
        if (mt_long_rows_is_below(&rows, guess, time_ns)) {
            first = guess + 1;
            guess += MIN(step, (last - first) / 2 + 1);
        } else {
            last = guess;
            guess -= MIN(step, (last - first) / 2 + 1);
        }
    }
    *index = first;
    return mt_long_rows_close(&rows);
}
