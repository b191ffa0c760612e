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

mt_status mt_long_rows_find(mt_file *file, mt_rank_stream stream, int64_t time_ns, int64_t *index)
{
    mt_long_rows rows;
    mt_long_rows_open(&rows, file, stream, "start_ns");
    *index = 0;
    for (int64_t last = rows.reader ? mt_reader_rows(rows.reader) : 0; *index < last;) {
        int64_t middle = *index + (last - *index) / 2;
        mt_long_rows_seek(&rows, middle);
        const int64_t *start_ns = mt_long_rows_next(&rows);
        if (start_ns && *start_ns < time_ns)
            *index = middle + 1;
        else
            last = middle;
    }
    return mt_long_rows_close(&rows);
}
