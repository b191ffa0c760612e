/* Long tables: a group with a compressed dataset per column, written and read as streams. A stream
 * holds one chunk of rows (1 or 2 MB), and is freed with its file at the latest. */
#ifndef MT_TRACE_STREAM_H
#define MT_TRACE_STREAM_H

#include "trace/file.h"

typedef struct mt_writer mt_writer;
typedef struct mt_reader mt_reader;

/* The writer lasts until the file is committed or closed. An optional table that gets no rows is
 * left out. */
mt_status mt_writer_open(mt_file *file, const mt_schema *schema, mt_writer **writer);
mt_status mt_writer_append(mt_writer *writer, const void *rows, size_t count);
int64_t mt_writer_rows(const mt_writer *writer);

/* Puts rows[i] in the place of row indices[i]. Indices rise. Each chunk that is touched is
 * rewritten, so gather many rows for one call. */
mt_status mt_writer_replace(mt_writer *writer, const int64_t *indices, const void *rows,
                            size_t count);

/* For compressing elsewhere, in any thread or process: makes *bytes, which the caller frees, of
 * MT_CHUNK_ROWS rows. They can be appended when the writer's rows are a multiple of that. */
mt_status mt_chunk_encode(const mt_schema *schema, const void *rows, void **bytes, size_t *size);
mt_status mt_writer_append_chunk(mt_writer *writer, const void *bytes, size_t size);

/* `columns` is NULL for all, or names with commas between: "start_ns,site". */
mt_status mt_reader_open(mt_file *file, const mt_schema *schema, const char *columns,
                         mt_reader **reader);
int64_t mt_reader_rows(const mt_reader *reader);

/* The next read begins at this row, or at the end if there are fewer. */
void mt_reader_seek(mt_reader *reader, int64_t row);

/* Fills the chosen columns of the next rows with checked values, and leaves the other fields alone.
 * *count is less than capacity only at the end. Batches of a few hundred rows are fastest. */
mt_status mt_reader_read(mt_reader *reader, void *rows, size_t capacity, size_t *count);

/* Takes NULL. */
void mt_reader_close(mt_reader *reader);

#endif
