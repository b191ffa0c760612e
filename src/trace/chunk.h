/* One chunk of a long table's column, as HDF5's shuffle and deflate filters store it. Shuffled, it
 * is a plane for each byte of the type: every row's lowest byte, then every row's next. The work
 * is done here and not in HDF5, where it would be slower and under the lock. */
#ifndef MT_TRACE_CHUNK_H
#define MT_TRACE_CHUNK_H

#include "trace/store.h"

typedef struct {
    hid_t dataset;
    const mt_column *column;
    size_t width;  /* of a value */
    size_t length; /* in rows, the same for all chunks of the column */
    uint8_t *planes;
    unsigned
        varying; /* a bit for each plane whose bytes may differ; others need only their first */
} mt_chunk;

/* Room for the deflated form of so many bytes, whoever made it. */
#define MT_DEFLATED_BYTES(bytes) ((size_t)(bytes) / 8 * 9 + 1024)

/* A zlib stream in `deflated`, and its size. */
size_t mt_chunk_deflate(const void *bytes, size_t size, void *deflated);

/* Shuffles MT_APPEND_ROWS rows into a chunk for each of their columns, from row `first` on. Go
 * through a chunk in order. */
void mt_chunks_gather(mt_chunk *chunks, const mt_schema *schema, const void *rows, size_t first);

/* Makes a chunk shorter. */
void mt_chunk_cut(mt_chunk *chunk, size_t length);

/* Writes out all planes, with row count - 1 repeated up to their end. */
void mt_chunk_pad(mt_chunk *chunk, size_t count);

/* Copies `count` values of a loaded chunk, from row `first` on, into rows. Widens `seen` to hold
 * them, unless that is NULL. */
void mt_chunk_scatter(const mt_chunk *chunk, size_t first, size_t count, void *rows,
                      size_t row_size, mt_value_range *seen);

/* Sets one value from a row, and says whether that changed it. */
bool mt_chunk_set(mt_chunk *chunk, size_t index, const void *row);

/* The stored form of what is in the planes, if it is short; else the size is 0. Most columns hold
 * one value or a short cycle, and so the same chunk over and over. */
typedef struct {
    size_t size;
    uint8_t deflated[1024];
} mt_chunk_source;

/* Reads the chunk that begins at first_row into its planes. Takes the lock itself. `source` is that
 * of the last load if the planes are unchanged since, and empty otherwise. */
mt_status mt_chunk_load(mt_chunk *chunk, const mt_file *file, const mt_schema *schema,
                        int64_t first_row, mt_chunk_source *source);

#endif
