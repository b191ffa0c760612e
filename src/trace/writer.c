#include <stdlib.h>
#include <string.h>

#include "trace/encoder.h"
#include "trace/stream.h"

struct mt_writer {
    mt_stream stream;
    mt_file *file;
    const mt_schema *schema;
    mt_encoder *encoder; /* its chunks hold the datasets */
    bool has_datasets;
    int64_t stored; /* rows in the file */
    size_t held;    /* rows after those: in the encoder, and the last few in `rows` */
    char rows[];
};

/* They are made with the first chunk, so that a table of few rows has chunks no longer than it. */
static mt_status create_datasets(mt_writer *writer, hsize_t length)
{
    MT_STORE_LOCKED;
    const mt_schema *schema = writer->schema;
    hsize_t most = length == MT_CHUNK_ROWS ? H5S_UNLIMITED : length;
    MT_SCOPED_HID link = mt_store_link_properties();
    MT_SCOPED_HID of_group = mt_store_object_properties(H5P_GROUP_CREATE);
    MT_SCOPED_HID group = H5Gcreate2(writer->file->id, schema->name, link, of_group, H5P_DEFAULT);
    MT_SCOPED_HID space = H5Screate_simple(1, &length, &most);
    MT_SCOPED_HID creation = mt_store_object_properties(H5P_DATASET_CREATE);
    if (length > 0) {
        H5Pset_chunk(creation, 1, &length);
        H5Pset_shuffle(creation);
        H5Pset_deflate(creation, 1);
    }
    for (size_t c = 0; c < schema->column_count; c++) {
        mt_chunk *chunk = &writer->encoder->chunks[c];
        const mt_column *column = chunk->column;
        mt_chunk_cut(chunk, length);
        chunk->dataset = H5Dcreate2(group, column->name, mt_store_number_type(column->type), space,
                                    H5P_DEFAULT, creation, H5P_DEFAULT);
        if (chunk->dataset < 0 ||
            (*column->unit && !mt_store_write_text(chunk->dataset, "unit", column->unit)))
            return mt_store_unwritable(writer->file);
    }
    writer->has_datasets = true;
    return mt_store_describe(writer->file, group, schema) ? MT_OK
                                                          : mt_store_unwritable(writer->file);
}

/* Makes the datasets `count` rows longer. */
static mt_status extend(mt_writer *writer, size_t count)
{
    if (writer->file->failed)
        return mt_fail(MT_ERR_SYSTEM, "cannot write %s: an earlier write failed",
                       writer->file->path);
    if (!writer->has_datasets)
        return create_datasets(writer, count);
    MT_STORE_LOCKED;
    hsize_t length = writer->stored + count;
    for (size_t c = 0; count > 0 && c < writer->schema->column_count; c++)
        if (H5Dset_extent(writer->encoder->chunks[c].dataset, &length) < 0)
            return mt_store_unwritable(writer->file);
    return MT_OK;
}

static mt_status store(mt_writer *writer, size_t column, hsize_t first_row, mt_deflated deflated)
{
    MT_STORE_LOCKED;
    if (H5Dwrite_chunk(writer->encoder->chunks[column].dataset, H5P_DEFAULT, 0, &first_row,
                       deflated.size, deflated.bytes) < 0)
        return mt_store_unwritable(writer->file);
    return MT_OK;
}

static char *staged_row(mt_writer *writer, size_t index)
{
    return writer->rows + index % MT_APPEND_ROWS * writer->schema->row_size;
}

static void gather_last_rows(mt_writer *writer)
{
    size_t end = writer->held;
    for (; end % MT_APPEND_ROWS; end++)
        memcpy(staged_row(writer, end), staged_row(writer, end - 1), writer->schema->row_size);
    if (end > writer->held)
        mt_chunks_gather(writer->encoder->chunks, writer->schema, writer->rows,
                         end - MT_APPEND_ROWS);
}

static mt_status flush(mt_writer *writer)
{
    gather_last_rows(writer);
    MT_TRY(extend(writer, writer->held));
    for (size_t c = 0; writer->held > 0 && c < writer->schema->column_count; c++)
        MT_TRY(
            store(writer, c, writer->stored, mt_encoder_deflate(writer->encoder, c, writer->held)));
    writer->stored += writer->held;
    writer->held = 0;
    return MT_OK;
}

static mt_status finish_stream(mt_stream *stream)
{
    mt_writer *writer = (mt_writer *)stream;
    return writer->schema->optional && !mt_writer_rows(writer) ? MT_OK : flush(writer);
}

static void close_stream(mt_stream *stream)
{
    mt_writer *writer = (mt_writer *)stream;
    for (size_t c = 0; c < writer->schema->column_count && !writer->file->failed; c++)
        mt_store_release(&writer->encoder->chunks[c].dataset);
    LIST_REMOVE(stream, link);
    free(writer->encoder);
    free(writer);
}

mt_status mt_writer_open(mt_file *file, const mt_schema *schema, mt_writer **writer)
{
    mt_writer *made = malloc(sizeof *made + MT_APPEND_ROWS * schema->row_size);
    mt_encoder *encoder = made ? mt_encoder_new(schema) : NULL;
    if (!encoder) {
        free(made);
        return mt_fail_memory();
    }
    *made = (mt_writer){{.finish = finish_stream, .close = close_stream},
                        .file = file,
                        .schema = schema,
                        .encoder = encoder};
    LIST_INSERT_HEAD(&file->streams, &made->stream, link);
    *writer = made;
    return MT_OK;
}

mt_status mt_writer_append_chunk(mt_writer *writer, const void *bytes, size_t size)
{
    mt_deflated columns[MT_MAX_COLUMNS];
    if (mt_writer_rows(writer) % MT_CHUNK_ROWS != 0 ||
        !mt_encoded_split(writer->schema, bytes, size, columns))
        return mt_fail(MT_ERR_INVALID,
                       "cannot write %s: a chunk of %s is out of place or malformed",
                       writer->file->path, writer->schema->name);
    if (writer->held > 0)
        MT_TRY(flush(writer));
    MT_TRY(extend(writer, MT_CHUNK_ROWS));
    for (size_t c = 0; c < writer->schema->column_count; c++)
        MT_TRY(store(writer, c, writer->stored, columns[c]));
    writer->stored += MT_CHUNK_ROWS;
    return MT_OK;
}

mt_status mt_writer_append(mt_writer *writer, const void *rows, size_t count)
{
    size_t row_size = writer->schema->row_size;
    while (count > 0) {
        if (writer->held == MT_CHUNK_ROWS)
            MT_TRY(flush(writer));
        size_t room = MT_APPEND_ROWS - writer->held % MT_APPEND_ROWS;
        size_t taken = count < room ? count : room;
        if (taken < MT_APPEND_ROWS)
            memcpy(staged_row(writer, writer->held), rows, taken * row_size);
        writer->held += taken;
        if (taken == room)
            mt_chunks_gather(writer->encoder->chunks, writer->schema,
                             taken < MT_APPEND_ROWS ? writer->rows : rows,
                             writer->held - MT_APPEND_ROWS);
        rows = (const char *)rows + taken * row_size;
        count -= taken;
    }
    return MT_OK;
}

int64_t mt_writer_rows(const mt_writer *writer)
{
    return writer->stored + writer->held;
}

/* All the indices lie in one stored chunk. */
static mt_status rewrite(mt_writer *writer, mt_encoder *spare, const int64_t *indices,
                         const char *rows, size_t count)
{
    int64_t first_row = indices[0] - indices[0] % MT_CHUNK_ROWS;
    for (size_t c = 0; c < writer->schema->column_count; c++) {
        mt_chunk *chunk = &spare->chunks[c];
        chunk->dataset = writer->encoder->chunks[c].dataset;
        MT_TRY(
            mt_chunk_load(chunk, writer->file, writer->schema, first_row, &(mt_chunk_source){0}));
        bool changed = false;
        for (size_t i = 0; i < count; i++)
            changed |=
                mt_chunk_set(chunk, indices[i] - first_row, rows + i * writer->schema->row_size);
        if (changed)
            MT_TRY(store(writer, c, first_row, mt_encoder_deflate(spare, c, MT_CHUNK_ROWS)));
    }
    return MT_OK;
}

static void replace_held(mt_writer *writer, size_t index, const void *row)
{
    if (index / MT_APPEND_ROWS == writer->held / MT_APPEND_ROWS) {
        memcpy(staged_row(writer, index), row, writer->schema->row_size);
        return;
    }
    for (size_t c = 0; c < writer->schema->column_count; c++)
        mt_chunk_set(&writer->encoder->chunks[c], index, row);
}

static mt_status replace(mt_writer *writer, mt_encoder *spare, const int64_t *indices,
                         const void *rows, size_t count)
{
    size_t row_size = writer->schema->row_size;
    for (size_t i = 0, next; i < count; i = next) {
        const char *row = (const char *)rows + i * row_size;
        next = i + 1;
        if (indices[i] < 0 || indices[i] >= mt_writer_rows(writer))
            return mt_fail(MT_ERR_INVALID, "cannot write %s: %s has no row %lld to replace",
                           writer->file->path, writer->schema->name, (long long)indices[i]);
        if (indices[i] >= writer->stored) {
            replace_held(writer, (size_t)(indices[i] - writer->stored), row);
            continue;
        }
        while (next < count && indices[next] >= indices[i] &&
               indices[next] / MT_CHUNK_ROWS == indices[i] / MT_CHUNK_ROWS)
            next++;
        MT_TRY(rewrite(writer, spare, indices + i, row, next - i));
    }
    return MT_OK;
}

mt_status mt_writer_replace(mt_writer *writer, const int64_t *indices, const void *rows,
                            size_t count)
{
    mt_encoder *spare = mt_encoder_new(writer->schema);
    mt_status status = spare ? replace(writer, spare, indices, rows, count) : mt_fail_memory();
    free(spare);
    return status;
}
