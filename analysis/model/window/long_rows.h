/* Reads a rank's long table a row at a time, from any row. */
#ifndef MT_MODEL_WINDOW_LONG_ROWS_H
#define MT_MODEL_WINDOW_LONG_ROWS_H

#include "base/rows.h"
#include "trace/rank_file.h"

enum { MT_LONG_ROWS_BATCH = 256 };

typedef struct {
    mt_reader *reader; /* it lasts until mt_long_rows_close, or as long as its file */
    mt_status status;
    int64_t index; /* of the row last given */
    size_t row_size, next, count, batch;
    mt_largest_long_row space[MT_LONG_ROWS_BATCH];
} mt_long_rows;

/* A failure stays in `status`, and ends the rows. `columns` is as for mt_reader_open. */
void mt_long_rows_open(mt_long_rows *rows, mt_file *file, mt_rank_stream stream,
                       const char *columns);
void mt_long_rows_seek(mt_long_rows *rows, int64_t index);
bool mt_long_rows_refill(mt_long_rows *rows);

/* Returns the status. */
mt_status mt_long_rows_close(mt_long_rows *rows);

/* NULL at the end. */
static inline const void *mt_long_rows_next(mt_long_rows *rows)
{
    if (rows->next == rows->count && !mt_long_rows_refill(rows))
        return NULL;
    rows->index++;
    return (const char *)rows->space + rows->next++ * rows->row_size;
}

/* Whether that row begins with a smaller number. It moves the reader. */
bool mt_long_rows_is_below(mt_long_rows *rows, int64_t index, int64_t value);

/* The first row that starts at that time or later, in a table that is by its column start_ns. */
mt_status mt_long_rows_find(mt_file *file, mt_rank_stream stream, const mt_rank_info *info,
                            int64_t time_ns, int64_t *index);

static inline int64_t mt_call_end_ns(const mt_call_row *call)
{
    return mt_plus(mt_plus(call->start_ns, call->duration_ns), call->gap_ns);
}

#endif
