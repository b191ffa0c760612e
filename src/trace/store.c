#include "trace/store.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* A file is never changed once it has its name, and many file systems have no locks. Only the
 * variable says so to every release of HDF5, and it overrules the property where there is one. */
__attribute__((constructor)) static void switch_off_file_locking(void)
{
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", true);
}

int mt_store_lock(void)
{
    /* A thread-safe HDF5 keeps an error handler for each thread. */
    static _Thread_local bool prepared;
    pthread_mutex_lock(&lock);
    if (!prepared) {
        /* Its exit handler crashes on a file that could not be written. */
        H5dont_atexit();
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
        H5PLset_loading_state(0);
        prepared = true;
    }
    errno = 0;
    return 0;
}

void mt_store_unlock(const int *token)
{
    (void)token;
    pthread_mutex_unlock(&lock);
}

void mt_store_release(const hid_t *id)
{
    int cause = errno;
    if (*id >= 0)
        H5Idec_ref(*id);
    errno = cause;
}

void mt_store_blame_write(mt_file *file)
{
    file->failed = true;
    mt_error_set("cannot write %s: %s", file->path, errno ? strerror(errno) : "HDF5 refused");
}

hid_t mt_store_number_type(mt_type type)
{
    switch (type) {
    case MT_TYPE_U8:
        return H5T_NATIVE_UINT8;
    case MT_TYPE_U16:
        return H5T_NATIVE_UINT16;
    case MT_TYPE_I32:
        return H5T_NATIVE_INT32;
    case MT_TYPE_U32:
        return H5T_NATIVE_UINT32;
    case MT_TYPE_I64:
        return H5T_NATIVE_INT64;
    case MT_TYPE_U64:
        return H5T_NATIVE_UINT64;
    case MT_TYPE_REAL:
        return H5T_NATIVE_DOUBLE;
    default:
        return H5I_INVALID_HID;
    }
}

hid_t mt_store_text_type(size_t width)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, width ? width : 1);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

bool mt_store_type_fits(hid_t type, const mt_column *column)
{
    if (column->type != MT_TYPE_TEXT)
        return H5Tequal(type, mt_store_number_type(column->type)) > 0;
    return H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 &&
           H5Tget_size(type) <= MT_MAX_TEXT_BYTES;
}

size_t mt_store_text_length(const char *text)
{
    size_t length = strnlen(text, MT_MAX_TEXT_BYTES);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

hid_t mt_store_object_properties(hid_t class)
{
    hid_t properties = H5Pcreate(class);
    H5Pset_obj_track_times(properties, false);
    /* Attributes stay in the object's header, under its checksum, and come with one read. */
    H5Pset_attr_phase_change(properties, 2 * MT_MAX_COLUMNS, 0);
    if (class != H5P_DATASET_CREATE)
        H5Pset_link_phase_change(properties, MT_MAX_COLUMNS, 0);
    return properties;
}

hid_t mt_store_link_properties(void)
{
    hid_t properties = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(properties, true);
    return properties;
}

int64_t mt_store_length(hid_t dataset)
{
    MT_SCOPED_HID space = H5Dget_space(dataset);
    return H5Sget_simple_extent_ndims(space) == 1 ? H5Sget_simple_extent_npoints(space) : -1;
}

bool mt_store_write_text(hid_t object, const char *name, const char *text)
{
    MT_SCOPED_HID type = mt_store_text_type(mt_store_text_length(text));
    MT_SCOPED_HID space = H5Screate(H5S_SCALAR);
    MT_SCOPED_HID attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    return H5Awrite(attribute, type, text) >= 0;
}

bool mt_store_describe(mt_file *file, hid_t object, const mt_schema *schema)
{
    char *text = NULL;
    size_t size;
    FILE *lines = open_memstream(&text, &size);
    if (!lines)
        return false;
    for (size_t i = 0; i < schema->column_count; i++) {
        const mt_column *column = &schema->columns[i];
        fprintf(lines, "%s\t%s\t%s", column->name, column->unit, column->description);
        for (int value = 0; column->names && column->names[value]; value++)
            fprintf(lines, "%s %d %s", value ? "," : ":", value, column->names[value]);
        fputc('\n', lines);
    }
    bool written = fclose(lines) == 0 &&
                   mt_store_write_text(object, "description", schema->description) &&
                   mt_store_write_text(object, "columns", text);
    free(text);
    if (strcmp(schema->name, "/") == 0)
        return written;
    file->tables = mt_pool_print(&file->texts, "%s%s\n", file->tables, schema->name);
    return written && file->tables;
}

static const char list_name[] = "tables";

bool mt_store_write_list(mt_file *file)
{
    return mt_store_write_text(file->id, list_name, file->tables);
}

/* Format 1 has none. */
static const char *read_list(mt_file *file)
{
    char text[MT_MAX_TEXT_BYTES];
    if (H5Aexists(file->id, list_name) <= 0)
        return "";
    MT_SCOPED_HID attribute = H5Aopen(file->id, list_name, H5P_DEFAULT);
    MT_SCOPED_HID type = H5Aget_type(attribute);
    MT_SCOPED_HID space = H5Aget_space(attribute);
    if (!mt_store_type_fits(type, &(mt_column){.type = MT_TYPE_TEXT}) ||
        H5Sget_simple_extent_npoints(space) != 1 || H5Aread(attribute, type, text) < 0)
        return "";
    return mt_pool_copy(&file->texts, text, H5Tget_size(type));
}

bool mt_store_has(mt_file *file, const char *table)
{
    if (H5Lexists(file->id, table, H5P_DEFAULT) > 0)
        return true;
    if (!file->tables)
        file->tables = read_list(file);
    size_t length = strlen(table);
    for (const char *at = file->tables; at && (at = strstr(at, table)); at++)
        if ((at == file->tables || at[-1] == '\n') && at[length] == '\n')
            return true;
    return false;
}

bool mt_store_lacks(mt_file *file, const mt_schema *schema)
{
    return schema->optional && !mt_store_has(file, schema->name);
}

static mt_known_count *known_count(const mt_file *file, const char *name)
{
    for (size_t i = 0; i < file->counts.count; i++)
        if (strcmp(file->counts.rows[i].name, name) == 0)
            return &file->counts.rows[i];
    return NULL;
}

mt_status mt_store_declare(mt_file *file, const char *name, int64_t count)
{
    mt_known_count *known = known_count(file, name);
    if (!known) {
        name = mt_pool_copy(&file->texts, name, SIZE_MAX);
        known = name ? mt_array_push(&file->counts) : NULL;
        if (!known)
            return mt_fail_memory();
        known->name = name;
    }
    known->count = count;
    return MT_OK;
}

mt_status mt_store_rows(mt_file *file, const char *table, int64_t *count)
{
    const mt_known_count *known = known_count(file, table);
    if (known) {
        *count = known->count;
        return MT_OK;
    }
    MT_SCOPED_HID object = H5Oopen(file->id, table, H5P_DEFAULT);
    if (H5Iget_type(object) == H5I_GROUP) {
        MT_SCOPED_HID column =
            H5Oopen_by_idx(object, ".", H5_INDEX_NAME, H5_ITER_INC, 0, H5P_DEFAULT);
        *count = mt_store_length(column);
    } else {
        *count = mt_store_length(object);
    }
    if (*count < 0)
        return mt_store_damaged(file, "cannot read the table %s", table);
    if (*count / MT_MAX_COMPRESSION > file->bytes)
        return mt_store_damaged(file, "%s claims %" PRId64 " rows, more than the file can hold",
                                table, *count);
    return mt_store_declare(file, table, *count);
}

mt_status mt_store_allowed_range(mt_file *file, const mt_column *column, mt_value_range *bounds)
{
    *bounds = (mt_value_range){INT64_MIN, INT64_MAX};
    if (column->names) {
        *bounds = (mt_value_range){0, -1};
        while (column->names[bounds->max + 1])
            bounds->max++;
    } else if (column->rows_of) {
        int64_t rows;
        MT_TRY(mt_store_rows(file, column->rows_of, &rows));
        *bounds = (mt_value_range){column->min, rows - 1};
    } else if (column->max > column->min) {
        *bounds = (mt_value_range){column->min, column->max};
    }
    return MT_OK;
}

mt_status mt_store_check(const mt_file *file, const mt_schema *schema, const mt_column *column,
                         mt_value_range bounds, int64_t value)
{
    if (value >= bounds.min && (value <= bounds.max || column->names))
        return MT_OK;
    return mt_store_damaged(file, "%s of %s is %" PRId64 ", outside %" PRId64 " to %" PRId64,
                            column->name, schema->name, value, bounds.min, bounds.max);
}
