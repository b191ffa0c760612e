/* Short tables: one compound dataset, each text as wide as its column's longest. A small one lies
 * in its header, under that checksum; a larger one in deflated chunks, which carry their own. */
#include "trace/table.h"

#include <stdlib.h>
#include <string.h>

#include "trace/chunk.h"

enum { COMPACT_BYTES = 4096, BATCH_BYTES = 256 * 1024, MAX_CHUNK_BYTES = 16 << 20 };

/* Where the columns lie in a stored row. A width of 0 is a column that the file lacks. */
typedef struct {
    size_t offsets[MT_MAX_COLUMNS], widths[MT_MAX_COLUMNS];
    size_t row_size;
} layout;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t batch_rows(const layout *stored, size_t count)
{
    return smaller(count, BATCH_BYTES / stored->row_size + 1);
}

static hid_t make_type(const mt_schema *schema, const char *rows, size_t count, layout *stored)
{
    for (size_t c = 0; c < schema->column_count; c++) {
        const mt_column *column = &schema->columns[c];
        size_t width = column->type == MT_TYPE_TEXT ? 1 : mt_type_size(column->type);
        for (size_t i = 0; column->type == MT_TYPE_TEXT && i < count; i++) {
            size_t length =
                mt_store_text_length(mt_column_text(column, rows + i * schema->row_size));
            width = length > width ? length : width;
        }
        stored->offsets[c] = stored->row_size;
        stored->widths[c] = width;
        stored->row_size += width;
    }
    hid_t type = H5Tcreate(H5T_COMPOUND, stored->row_size);
    for (size_t c = 0; c < schema->column_count; c++) {
        const mt_column *column = &schema->columns[c];
        MT_SCOPED_HID text =
            column->type == MT_TYPE_TEXT ? mt_store_text_type(stored->widths[c]) : H5I_INVALID_HID;
        H5Tinsert(type, column->name, stored->offsets[c],
                  text >= 0 ? text : mt_store_number_type(column->type));
    }
    return type;
}

/* `packed` is zeroed. */
static void pack(const mt_schema *schema, const layout *stored, const char *row, size_t count,
                 char *packed)
{
    for (size_t i = 0; i < count; i++, row += schema->row_size, packed += stored->row_size)
        for (size_t c = 0; c < schema->column_count; c++) {
            const mt_column *column = &schema->columns[c];
            if (column->type == MT_TYPE_TEXT) {
                const char *text = mt_column_text(column, row);
                memcpy(packed + stored->offsets[c], text, mt_store_text_length(text));
            } else {
                memcpy(packed + stored->offsets[c], row + column->offset, stored->widths[c]);
            }
        }
}

static mt_status write_chunks(mt_file *file, hid_t dataset, const mt_schema *schema,
                              const layout *stored, const char *rows, size_t count)
{
    size_t step = batch_rows(stored, count), size = step * stored->row_size;
    char *packed = malloc(size + MT_DEFLATED_BYTES(size));
    if (!packed)
        return mt_fail_memory();
    mt_status status = MT_OK;
    for (hsize_t first = 0; first < count && status == MT_OK; first += step) {
        memset(packed, 0, size);
        pack(schema, stored, rows + first * schema->row_size, smaller(step, count - first), packed);
        size_t deflated = mt_chunk_deflate(packed, size, packed + size);
        if (H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &first, deflated, packed + size) < 0)
            status = mt_store_unwritable(file);
    }
    free(packed);
    return status;
}

mt_status mt_table_write(mt_file *file, const mt_schema *schema, const void *rows, size_t count)
{
    if (schema->optional && !rows)
        return MT_OK;
    if (count > MT_MAX_TABLE_ROWS)
        return mt_fail(MT_ERR_LIMIT, "cannot write %s: %s has %zu rows, and the limit is %d",
                       file->path, schema->name, count, MT_MAX_TABLE_ROWS);
    MT_STORE_LOCKED;
    layout stored = {0};
    MT_SCOPED_HID type = make_type(schema, rows, count, &stored);
    MT_SCOPED_HID space = H5Screate_simple(1, &(hsize_t){count}, NULL);
    MT_SCOPED_HID link = mt_store_link_properties();
    MT_SCOPED_HID creation = mt_store_object_properties(H5P_DATASET_CREATE);
    bool compact = count * stored.row_size <= COMPACT_BYTES;
    if (compact) {
        H5Pset_layout(creation, H5D_COMPACT);
    } else {
        H5Pset_chunk(creation, 1, &(hsize_t){batch_rows(&stored, count)});
        H5Pset_deflate(creation, 1);
    }
    MT_SCOPED_HID dataset =
        H5Dcreate2(file->id, schema->name, type, space, link, creation, H5P_DEFAULT);
    if (!mt_store_describe(file, dataset, schema))
        return mt_store_unwritable(file);
    if (!compact)
        return write_chunks(file, dataset, schema, &stored, rows, count);
    char packed[COMPACT_BYTES] = {0};
    pack(schema, &stored, rows, count, packed);
    if (count > 0 && H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, packed) < 0)
        return mt_store_unwritable(file);
    return MT_OK;
}

typedef struct {
    mt_file *file;
    const mt_schema *schema;
    hid_t dataset, type;
    layout stored;
    mt_value_range bounds[MT_MAX_COLUMNS];
    mt_text_pool **texts;
    size_t bytes; /* taken so far */
    size_t kept;  /* rows */
} loading;

static mt_status too_large(const loading *load)
{
    return mt_fail(MT_ERR_CORRUPT, "%s: the table %s is past the limit of %d rows or %d bytes",
                   load->file->path, load->schema->name, MT_MAX_TABLE_ROWS, MT_MAX_TABLE_BYTES);
}

static mt_status find_column(loading *load, size_t c)
{
    const mt_column *column = &load->schema->columns[c];
    layout *stored = &load->stored;
    int member = H5Tget_member_index(load->type, column->name);
    if (member < 0 && column->optional)
        return MT_OK;
    MT_SCOPED_HID type = member < 0 ? H5I_INVALID_HID : H5Tget_member_type(load->type, member);
    if (mt_store_type_fits(type, column)) {
        stored->offsets[c] = H5Tget_member_offset(load->type, member);
        stored->widths[c] = H5Tget_size(type);
    }
    if (stored->widths[c] == 0 || stored->offsets[c] + stored->widths[c] > stored->row_size)
        return mt_store_damaged(load->file, "the column %s of %s is missing or of another type",
                                column->name, load->schema->name);
    return mt_store_allowed_range(load->file, column, &load->bounds[c]);
}

/* HDF5 allocates a whole chunk to read from it, and makes up zeros for one that is not there. */
static bool has_sound_storage(const loading *load, size_t count)
{
    MT_SCOPED_HID creation = H5Dget_create_plist(load->dataset);
    if (H5Pget_layout(creation) != H5D_CHUNKED)
        return H5Pget_external_count(creation) == 0 &&
               H5Dget_storage_size(load->dataset) == count * load->stored.row_size;
    hsize_t step, size;
    if (H5Pget_chunk(creation, 1, &step) != 1 || step == 0 ||
        step > MAX_CHUNK_BYTES / load->stored.row_size)
        return false;
    for (hsize_t first = 0; first < count; first += step)
        if (H5Dget_chunk_storage_size(load->dataset, &first, &size) < 0 || size == 0)
            return false;
    return true;
}

/* A text that repeats the row above shares its copy. */
static mt_status unpack_text(loading *load, const char *source, size_t width, const char *above,
                             const char **text)
{
    size_t length = strnlen(source, width);
    if (strncmp(above, source, length) == 0 && above[length] == '\0') {
        *text = above;
        return MT_OK;
    }
    load->bytes += length;
    if (load->bytes > MT_MAX_TABLE_BYTES)
        return too_large(load);
    *text = mt_pool_copy(load->texts, source, length);
    return *text ? MT_OK : mt_fail_memory();
}

static mt_status unpack(loading *load, const char *packed, char *rows)
{
    const mt_schema *schema = load->schema;
    char *row = rows + load->kept * schema->row_size;
    for (size_t c = 0; c < schema->column_count; c++) {
        const mt_column *column = &schema->columns[c];
        const char *source = packed + load->stored.offsets[c];
        size_t width = load->stored.widths[c];
        if (width == 0) {
            mt_column_default(column, row);
        } else if (column->type == MT_TYPE_TEXT) {
            const char *above =
                load->kept == 0 ? "" : mt_column_text(column, row - schema->row_size);
            MT_TRY(unpack_text(load, source, width, above, (const char **)(row + column->offset)));
        } else {
            memcpy(row + column->offset, source, width);
            int64_t value = mt_column_integer(column, row);
            if (value >= load->bounds[c].min && value <= load->bounds[c].max)
                continue;
            MT_TRY(mt_store_check(load->file, schema, column, load->bounds[c], value));
            if (!column->unknown_is_zero)
                return MT_OK;
            memset(row + column->offset, 0, width);
        }
    }
    load->kept++;
    return MT_OK;
}

static mt_status read_rows(loading *load, char *packed, char *rows, size_t count)
{
    size_t step = batch_rows(&load->stored, count);
    MT_SCOPED_HID in_file = H5Dget_space(load->dataset);
    for (hsize_t first = 0; first < count; first += step) {
        hsize_t length = smaller(step, count - first);
        MT_SCOPED_HID in_memory = H5Screate_simple(1, &length, NULL);
        if (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, NULL, &length, NULL) < 0 ||
            H5Dread(load->dataset, load->type, in_memory, in_file, H5P_DEFAULT, packed) < 0)
            return mt_store_damaged(load->file, "cannot read the rows of %s", load->schema->name);
        for (size_t i = 0; i < length; i++)
            MT_TRY(unpack(load, packed + i * load->stored.row_size, rows));
    }
    return MT_OK;
}

static mt_status prepare(loading *load, size_t count)
{
    if (count > MT_MAX_TABLE_ROWS || count * load->schema->row_size > MT_MAX_TABLE_BYTES)
        return too_large(load);
    load->bytes = count * load->schema->row_size;
    load->stored.row_size = H5Tget_size(load->type);
    if (H5Tget_class(load->type) != H5T_COMPOUND || load->stored.row_size == 0 ||
        load->stored.row_size > MT_MAX_COLUMNS * MT_MAX_TEXT_BYTES ||
        !has_sound_storage(load, count))
        return mt_store_damaged(load->file, "%s lacks rows that it claims", load->schema->name);
    for (size_t c = 0; c < load->schema->column_count; c++)
        MT_TRY(find_column(load, c));
    return MT_OK;
}

static mt_status load_rows(loading *load, size_t count, void **result)
{
    MT_TRY(prepare(load, count));
    char *rows = calloc(count, load->schema->row_size);
    char *packed = calloc(batch_rows(&load->stored, count), load->stored.row_size);
    mt_status status = rows && packed ? read_rows(load, packed, rows, count) : mt_fail_memory();
    free(packed);
    if (status == MT_OK)
        *result = rows;
    else
        free(rows);
    return status;
}

mt_status mt_table_read(mt_file *file, const mt_schema *schema, mt_text_pool **texts,
                        void *rows_pointer, size_t *count, size_t *capacity)
{
    MT_STORE_LOCKED;
    *(void **)rows_pointer = NULL;
    *count = *capacity = 0;
    if (mt_store_lacks(file, schema))
        return mt_store_declare(file, schema->name, 0);
    MT_SCOPED_HID dataset = H5Dopen2(file->id, schema->name, H5P_DEFAULT);
    int64_t length = mt_store_length(dataset);
    if (length < 0)
        return mt_store_damaged(file, "cannot read the table %s", schema->name);
    MT_TRY(mt_store_declare(file, schema->name, length));
    if (length == 0)
        return !schema->optional || mt_array_grow(rows_pointer, capacity, schema->row_size, 0)
                   ? MT_OK
                   : mt_fail_memory();
    MT_SCOPED_HID type = H5Dget_type(dataset);
    loading load = {file, schema, dataset, type, .texts = texts};
    MT_TRY(load_rows(&load, length, rows_pointer));
    *count = *capacity = load.kept;
    return mt_store_declare(file, schema->name, (int64_t)load.kept);
}

mt_status mt_tables_write(mt_file *file, const mt_member_table *tables, const void *structure)
{
    const char *base = structure;
    for (const mt_member_table *table = tables; table->schema.name; table++)
        MT_TRY(mt_table_write(file, &table->schema, *(void *const *)(base + table->rows),
                              *(const size_t *)(base + table->count)));
    return MT_OK;
}

mt_status mt_tables_read(mt_file *file, const mt_member_table *tables, mt_text_pool **texts,
                         void *structure)
{
    char *base = structure;
    for (const mt_member_table *table = tables; table->schema.name; table++)
        MT_TRY(mt_table_read(file, &table->schema, texts, base + table->rows,
                             (size_t *)(base + table->count), (size_t *)(base + table->capacity)));
    return MT_OK;
}

void mt_tables_free(const mt_member_table *tables, void *structure)
{
    for (const mt_member_table *table = tables; table->schema.name; table++)
        free(*(void **)((char *)structure + table->rows));
}
