#include "trace/record.h"

#include <string.h>

#include "trace/store.h"

static bool write_attribute(hid_t group, const mt_column *column, const void *row)
{
    if (column->type == MT_TYPE_TEXT)
        return mt_store_write_text(group, column->name, mt_column_text(column, row));
    hid_t type = mt_store_number_type(column->type);
    MT_SCOPED_HID space = H5Screate(H5S_SCALAR);
    MT_SCOPED_HID attribute =
        H5Acreate2(group, column->name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    return H5Awrite(attribute, type, (const char *)row + column->offset) >= 0;
}

mt_status mt_record_write(mt_file *file, const mt_schema *schema, const void *row)
{
    MT_STORE_LOCKED;
    MT_SCOPED_HID link = mt_store_link_properties();
    MT_SCOPED_HID creation = mt_store_object_properties(H5P_GROUP_CREATE);
    MT_SCOPED_HID group = H5Lexists(file->id, schema->name, H5P_DEFAULT) > 0
                              ? H5Gopen2(file->id, schema->name, H5P_DEFAULT)
                              : H5Gcreate2(file->id, schema->name, link, creation, H5P_DEFAULT);
    for (size_t i = 0; i < schema->column_count; i++)
        if (!write_attribute(group, &schema->columns[i], row))
            return mt_store_unwritable(file);
    if (schema->description && !mt_store_describe(file, group, schema))
        return mt_store_unwritable(file);
    return MT_OK;
}

static mt_status read_attribute(mt_file *file, hid_t group, const mt_schema *schema,
                                const mt_column *column, mt_text_pool **texts, void *row)
{
    char text[MT_MAX_TEXT_BYTES];
    void *field = (char *)row + column->offset;
    MT_SCOPED_HID attribute = H5Aopen(group, column->name, H5P_DEFAULT);
    MT_SCOPED_HID type = H5Aget_type(attribute);
    MT_SCOPED_HID space = H5Aget_space(attribute);
    if (!mt_store_type_fits(type, column) || H5Sget_simple_extent_npoints(space) != 1 ||
        H5Aread(attribute, type, column->type == MT_TYPE_TEXT ? text : field) < 0)
        return mt_store_damaged(file, "cannot read the attribute %s of %s", column->name,
                                schema->name);
    if (column->type == MT_TYPE_TEXT) {
        *(const char **)field = mt_pool_copy(texts, text, H5Tget_size(type));
        return *(const char **)field ? MT_OK : mt_fail_memory();
    }
    mt_value_range bounds;
    MT_TRY(mt_store_allowed_range(file, column, &bounds));
    int64_t value = mt_column_integer(column, row);
    if (column->names && value > bounds.max)
        memset(field, 0, mt_type_size(column->type));
    return mt_store_check(file, schema, column, bounds, value);
}

mt_status mt_record_read(mt_file *file, const mt_schema *schema, mt_text_pool **texts, void *row)
{
    MT_STORE_LOCKED;
    bool is_absent = mt_store_lacks(file, schema);
    const char *name = strcmp(schema->name, "/") ? schema->name : "."; /* file->id may be a group */
    MT_SCOPED_HID group = is_absent ? H5I_INVALID_HID : H5Gopen2(file->id, name, H5P_DEFAULT);
    for (const mt_column *column = schema->columns; column < schema->columns + schema->column_count;
         column++) {
        if (is_absent || (column->optional && H5Aexists(group, column->name) == 0))
            mt_column_default(column, row);
        else
            MT_TRY(read_attribute(file, group, schema, column, texts, row));
    }
    return MT_OK;
}
