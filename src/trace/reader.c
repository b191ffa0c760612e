#include <stdlib.h>
#include <string.h>

#include "trace/chunk.h"
#include "trace/stream.h"

enum { MAX_CHUNK_ROWS = 1 << 20 };

typedef struct {
    mt_chunk chunk; /* without a dataset if the file lacks the column */
    mt_value_range bounds;
    int64_t first_row; /* of the chunk in the planes; -1 if none */
    mt_chunk_source source;
} column_reader;

struct mt_reader {
    mt_stream stream;
    mt_file *file;
    const mt_schema *schema;
    int64_t rows, next;
    size_t column_count;
    column_reader columns[];
};

static bool is_listed(const char *name, const char *list)
{
    size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

/* The rows in a chunk, or 0 if the dataset is not stored as the writer stores it. */
static size_t chunk_length(hid_t dataset)
{
    static const H5Z_filter_t filters[] = {H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE};
    MT_SCOPED_HID creation = H5Dget_create_plist(dataset);
    hsize_t length;
    if (H5Pget_chunk(creation, 1, &length) != 1 || length > MAX_CHUNK_ROWS ||
        H5Pget_nfilters(creation) != MT_COUNT(filters))
        return 0;
    for (unsigned i = 0; i < MT_COUNT(filters); i++)
        if (H5Pget_filter2(creation, i, NULL, NULL, NULL, 0, NULL, NULL) != filters[i])
            return 0;
    return length;
}

static mt_status open_column(mt_reader *reader, hid_t group, const mt_column *column)
{
    column_reader *opened = &reader->columns[reader->column_count++];
    mt_chunk *chunk = &opened->chunk;
    *opened = (column_reader){.chunk = {.dataset = H5I_INVALID_HID,
                                        .column = column,
                                        .width = mt_type_size(column->type)},
                              .first_row = -1};
    if (column->optional && H5Lexists(group, column->name, H5P_DEFAULT) == 0)
        return MT_OK;
    chunk->dataset = H5Dopen2(group, column->name, H5P_DEFAULT);
    MT_SCOPED_HID type = H5Dget_type(chunk->dataset);
    const char *fault = NULL;
    if (!mt_store_type_fits(type, column))
        fault = "is missing or of another type";
    else if (mt_store_length(chunk->dataset) != reader->rows)
        fault = "differs in length from the other columns";
    else if (reader->rows > 0 && (chunk->length = chunk_length(chunk->dataset)) == 0)
        fault = "is not in shuffled and deflated chunks";
    if (fault)
        return mt_store_damaged(reader->file, "%s/%s %s", reader->schema->name, column->name,
                                fault);
    if (chunk->length > 0 && !(chunk->planes = malloc(chunk->length * chunk->width)))
        return mt_fail_memory();
    return mt_store_allowed_range(reader->file, column, &opened->bounds);
}

static mt_status open_columns(mt_reader *reader, const char *names)
{
    MT_STORE_LOCKED;
    const mt_schema *schema = reader->schema;
    if (mt_store_lacks(reader->file, schema))
        return MT_OK;
    MT_TRY(mt_store_rows(reader->file, schema->name, &reader->rows));
    MT_SCOPED_HID group = H5Gopen2(reader->file->id, schema->name, H5P_DEFAULT);
    for (size_t c = 0; c < schema->column_count; c++)
        if (!names || is_listed(schema->columns[c].name, names))
            MT_TRY(open_column(reader, group, &schema->columns[c]));
    size_t wanted = 1;
    for (const char *at = names; at && *at; at++)
        wanted += *at == ',';
    if (names && wanted != reader->column_count)
        return mt_fail(MT_ERR_INVALID, "the table %s lacks one of %s", schema->name, names);
    return MT_OK;
}

static void close_stream(mt_stream *stream)
{
    mt_reader_close((mt_reader *)stream);
}

mt_status mt_reader_open(mt_file *file, const mt_schema *schema, const char *columns,
                         mt_reader **reader)
{
    *reader = NULL;
    mt_reader *made = calloc(1, sizeof *made + schema->column_count * sizeof *made->columns);
    if (!made)
        return mt_fail_memory();
    made->file = file;
    made->schema = schema;
    made->stream.close = close_stream;
    LIST_INSERT_HEAD(&file->streams, &made->stream, link);
    mt_status status = open_columns(made, columns);
    if (status == MT_OK)
        *reader = made;
    else
        mt_reader_close(made);
    return status;
}

int64_t mt_reader_rows(const mt_reader *reader)
{
    return reader->rows;
}

void mt_reader_seek(mt_reader *reader, int64_t row)
{
    reader->next = row < 0 ? 0 : row < reader->rows ? row : reader->rows;
}

static void zero_unknown_values(const column_reader *column, char *rows, size_t count,
                                size_t row_size)
{
    for (char *row = rows; row < rows + count * row_size; row += row_size)
        if (mt_column_integer(column->chunk.column, row) > column->bounds.max)
            memset(row + column->chunk.column->offset, 0, column->chunk.width);
}

static mt_status read_column(mt_reader *reader, column_reader *column, char *rows, size_t count)
{
    const mt_schema *schema = reader->schema;
    mt_chunk *chunk = &column->chunk;
    if (chunk->dataset < 0) {
        for (size_t i = 0; i < count; i++)
            mt_column_default(chunk->column, rows + i * schema->row_size);
        return MT_OK;
    }
    bool is_bounded = column->bounds.min > INT64_MIN || column->bounds.max < INT64_MAX;
    for (size_t done = 0, taken; done < count; done += taken) {
        int64_t row = reader->next + done;
        size_t skipped = row % chunk->length;
        int64_t first_row = row - skipped;
        if (column->first_row != first_row) {
            column->first_row = -1;
            MT_TRY(mt_chunk_load(chunk, reader->file, schema, first_row, &column->source));
            column->first_row = first_row;
        }
        taken = chunk->length - skipped < count - done ? chunk->length - skipped : count - done;
        mt_value_range seen = {INT64_MAX, INT64_MIN};
        mt_chunk_scatter(chunk, skipped, taken, rows + done * schema->row_size, schema->row_size,
                         is_bounded ? &seen : NULL);
        MT_TRY(mt_store_check(reader->file, schema, chunk->column, column->bounds, seen.min));
        MT_TRY(mt_store_check(reader->file, schema, chunk->column, column->bounds, seen.max));
        if (seen.max > column->bounds.max)
            zero_unknown_values(column, rows + done * schema->row_size, taken, schema->row_size);
    }
    return MT_OK;
}

mt_status mt_reader_read(mt_reader *reader, void *rows, size_t capacity, size_t *count)
{
    size_t left = reader->rows - reader->next, taken = left < capacity ? left : capacity;
    *count = 0;
    for (size_t c = 0; c < reader->column_count; c++)
        MT_TRY(read_column(reader, &reader->columns[c], rows, taken));
    reader->next += taken;
    *count = taken;
    return MT_OK;
}

void mt_reader_close(mt_reader *reader)
{
    if (!reader)
        return;
    MT_STORE_LOCKED;
    for (size_t c = 0; c < reader->column_count; c++) {
        mt_store_release(&reader->columns[c].chunk.dataset);
        free(reader->columns[c].chunk.planes);
    }
    LIST_REMOVE(&reader->stream, link);
    free(reader);
}
