/* Rows of numbers that a thread keeps until exit. Only the latest block of them is in memory: the
 * others are in a nameless file in the output directory, or stay in memory where that cannot be
 * written. */
#ifndef MT_PAPI_HL_LOG_H
#define MT_PAPI_HL_LOG_H

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

typedef struct {
    int64_t offset; /* in the file */
    int64_t *rows;  /* or NULL */
} mt_hl_block;

/* Zero, with `width` and `directory`, is the empty log. */
typedef struct {
    size_t width; /* numbers in a row */
    const char *directory;
    int64_t count;
    int64_t first_latest, end_latest; /* the rows that `latest` is for */
    int64_t *latest;
    MT_ARRAY(mt_hl_block) earlier;
} mt_hl_log;

mt_status mt_hl_log_add_block(mt_hl_log *log);
mt_status mt_hl_log_change_earlier(mt_hl_log *log, int64_t row, size_t column,
                                   const int64_t *values, size_t count);

/* Room for row `count`, which becomes part of the log when the caller raises that. */
static inline mt_status mt_hl_log_reserve(mt_hl_log *log, int64_t **row)
{
    if (log->count == log->end_latest)
        MT_TRY(mt_hl_log_add_block(log));
    *row = log->latest + (size_t)(log->count - log->first_latest) * log->width;
    return MT_OK;
}

static inline mt_status mt_hl_log_change(mt_hl_log *log, int64_t row, size_t column,
                                         const int64_t *values, size_t count)
{
    if (row < log->first_latest)
        return mt_hl_log_change_earlier(log, row, column, values, count);
    int64_t *to = log->latest + (size_t)(row - log->first_latest) * log->width + column;
    for (size_t i = 0; i < count; i++)
        to[i] = values[i];
    return MT_OK;
}

/* Zero, with `log`, is ready to read; free(reader.rows) ends it. */
typedef struct {
    const mt_hl_log *log;
    int64_t *rows;
    size_t block_after; /* one more than the block in `rows` */
} mt_hl_reader;

/* Valid until the next call. NULL if the file is lost, or memory is short. */
const int64_t *mt_hl_reader_row(mt_hl_reader *reader, int64_t row);

/* In the child of a fork, whose logs begin anew. */
void mt_hl_logs_forget_parent(void);

#endif
