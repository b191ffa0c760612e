#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "trace/chunk.h"

/* Many columns hold one value for chunks on end, so the last such chunk is kept deflated. */
typedef struct {
    uint64_t value;
    size_t size; /* 0: none yet */
    uint8_t deflated[1024];
} constant_chunk;

typedef struct {
    mt_chunk chunk;
    constant_chunk constant;
} column_writer;

struct mt_writer {
    LIST_ENTRY(mt_writer) link;
    mt_file *file;
    const mt_schema *schema;
    bool has_datasets;
    int64_t stored; /* rows in the file */
    size_t held;    /* rows in `rows` */
    char *rows;
    uint8_t *planes, *deflated;
    column_writer columns[];
};

mt_status mt_writer_open(mt_file *file, const mt_schema *schema, mt_writer **writer)
{
    mt_writer *made = calloc(1, sizeof *made + schema->column_count * sizeof *made->columns);
    char *memory = malloc(MT_CHUNK_ROWS * schema->row_size + MT_PLANES_BYTES(MT_CHUNK_ROWS) +
                          MT_DEFLATED_BYTES(MT_CHUNK_ROWS));
    if (!made || !memory) {
        free(made);
        free(memory);
        return mt_fail_memory();
    }
    made->file = file;
    made->schema = schema;
    made->rows = memory;
    made->planes = (uint8_t *)memory + MT_CHUNK_ROWS * schema->row_size;
    made->deflated = made->planes + MT_PLANES_BYTES(MT_CHUNK_ROWS);
    for (size_t c = 0; c < schema->column_count; c++)
        made->columns[c].chunk = (mt_chunk){.dataset = H5I_INVALID_HID,
                                            .column = &schema->columns[c],
                                            .width = mt_type_size(schema->columns[c].type),
                                            .planes = made->planes};
    LIST_INSERT_HEAD(&file->writers, made, link);
    *writer = made;
    return MT_OK;
}

/* They are made with the first chunk, so that a table of few rows has chunks no longer than it. */
static mt_status create_datasets(mt_writer *writer)
{
    MT_STORE_LOCKED;
    const mt_schema *schema = writer->schema;
    hsize_t length = writer->held, most = length == MT_CHUNK_ROWS ? H5S_UNLIMITED : length;
    MT_HANDLE link = mt_store_link_properties();
    MT_HANDLE of_group = mt_store_object_properties(H5P_GROUP_CREATE);
    MT_HANDLE group = H5Gcreate2(writer->file->id, schema->name, link, of_group, H5P_DEFAULT);
    MT_HANDLE space = H5Screate_simple(1, &length, &most);
    MT_HANDLE creation = mt_store_object_properties(H5P_DATASET_CREATE);
    MT_HANDLE access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 0, 0, 0);
    if (length > 0) {
        H5Pset_chunk(creation, 1, &length);
        H5Pset_shuffle(creation);
        H5Pset_deflate(creation, 1);
    }
    for (size_t c = 0; c < schema->column_count; c++) {
        mt_chunk *chunk = &writer->columns[c].chunk;
        const mt_column *column = chunk->column;
        chunk->length = length;
        chunk->dataset = H5Dcreate2(group, column->name, mt_store_number_type(column->type), space,
                                    H5P_DEFAULT, creation, access);
        if (chunk->dataset < 0 ||
            (*column->unit && !mt_store_write_text(chunk->dataset, "unit", column->unit)))
            return mt_store_unwritable(writer->file);
    }
    writer->has_datasets = true;
    return mt_store_describe(group, schema) ? MT_OK : mt_store_unwritable(writer->file);
}

static size_t deflate(mt_writer *writer, column_writer *column, const void **deflated)
{
    const mt_chunk *chunk = &column->chunk;
    constant_chunk *constant = &column->constant;
    uint64_t value = 0;
    for (size_t byte = 0; byte < chunk->width; byte++)
        value = value << 8 | chunk->planes[byte * chunk->length];
    if (!chunk->varying && constant->size > 0 && constant->value == value) {
        *deflated = constant->deflated;
        return constant->size;
    }
    *deflated = writer->deflated;
    size_t size = libdeflate_zlib_compress(writer->file->compressor, chunk->planes,
                                           chunk->width * chunk->length, writer->deflated,
                                           MT_DEFLATED_BYTES(chunk->length));
    if (!chunk->varying && size <= sizeof constant->deflated) {
        memcpy(constant->deflated, writer->deflated, size);
        constant->size = size;
        constant->value = value;
    }
    return size;
}

static mt_status store_chunk(mt_writer *writer, column_writer *column, hsize_t first_row,
                             hsize_t table_rows)
{
    const void *deflated;
    size_t size = deflate(writer, column, &deflated);
    MT_STORE_LOCKED;
    hid_t dataset = column->chunk.dataset;
    if ((table_rows > MT_CHUNK_ROWS && H5Dset_extent(dataset, &table_rows) < 0) ||
        H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &first_row, size, deflated) < 0)
        return mt_store_unwritable(writer->file);
    return MT_OK;
}

static mt_status flush(mt_writer *writer)
{
    if (writer->file->failed)
        return mt_fail(MT_ERR_SYSTEM, "cannot write %s: an earlier write failed",
                       writer->file->path);
    if (!writer->has_datasets)
        MT_TRY(create_datasets(writer));
    for (size_t c = 0; writer->held > 0 && c < writer->schema->column_count; c++) {
        column_writer *column = &writer->columns[c];
        mt_chunk_gather(&column->chunk, writer->rows, writer->schema->row_size, writer->held);
        MT_TRY(store_chunk(writer, column, writer->stored, mt_writer_rows(writer)));
    }
    writer->stored += writer->held;
    writer->held = 0;
    return MT_OK;
}

mt_status mt_writer_append(mt_writer *writer, const void *rows, size_t count)
{
    size_t row_size = writer->schema->row_size;
    while (count > 0) {
        if (writer->held == MT_CHUNK_ROWS)
            MT_TRY(flush(writer));
        size_t room = MT_CHUNK_ROWS - writer->held, taken = count < room ? count : room;
        memcpy(writer->rows + writer->held * row_size, rows, taken * row_size);
        writer->held += taken;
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
static mt_status rewrite(mt_writer *writer, const int64_t *indices, const char *rows, size_t count)
{
    int64_t first_row = indices[0] - indices[0] % MT_CHUNK_ROWS;
    for (size_t c = 0; c < writer->schema->column_count; c++) {
        mt_chunk *chunk = &writer->columns[c].chunk;
        MT_TRY(mt_chunk_load(chunk, writer->file, writer->schema, first_row));
        bool changed = false;
        for (size_t i = 0; i < count; i++)
            changed |=
                mt_chunk_set(chunk, indices[i] - first_row, rows + i * writer->schema->row_size);
        if (changed)
            MT_TRY(store_chunk(writer, &writer->columns[c], first_row, writer->stored));
    }
    return MT_OK;
}

mt_status mt_writer_replace(mt_writer *writer, const int64_t *indices, const void *rows,
                            size_t count)
{
    size_t row_size = writer->schema->row_size;
    for (size_t i = 0, next; i < count; i = next) {
        const char *row = (const char *)rows + i * row_size;
        next = i + 1;
        if (indices[i] < 0 || indices[i] >= mt_writer_rows(writer))
            return mt_fail(MT_ERR_INVALID, "cannot write %s: %s has no row %lld to replace",
                           writer->file->path, writer->schema->name, (long long)indices[i]);
        if (indices[i] >= writer->stored) {
            memcpy(writer->rows + (indices[i] - writer->stored) * row_size, row, row_size);
            continue;
        }
        while (next < count && indices[next] >= indices[i] &&
               indices[next] / MT_CHUNK_ROWS == indices[i] / MT_CHUNK_ROWS)
            next++;
        MT_TRY(rewrite(writer, indices + i, row, next - i));
    }
    return MT_OK;
}

mt_status mt_writers_finish(mt_file *file)
{
    for (mt_writer *writer = LIST_FIRST(&file->writers); writer; writer = LIST_NEXT(writer, link))
        MT_TRY(flush(writer));
    return MT_OK;
}

void mt_writer_free(mt_writer *writer)
{
    for (size_t c = 0; c < writer->schema->column_count && !writer->file->failed; c++)
        mt_store_release(&writer->columns[c].chunk.dataset);
    LIST_REMOVE(writer, link);
    free(writer->rows);
    free(writer);
}
