/* Describes a table's rows column by column, so that one body of code can store, load, check and
 * print any of them. No HDF5 here.
 *
 *     static const mt_column columns[] = {
 *         MT_COLUMN(my_row, site, "", "where it was called", .rows_of = "sites"),
 *         MT_COLUMN(my_row, start_ns, "ns", "when it began"),
 *     };
 *     const mt_schema my_schema = MT_SCHEMA("name", my_row, columns, "A row per ...");
 */
#ifndef MT_TRACE_SCHEMA_H
#define MT_TRACE_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"

typedef enum {
    MT_TYPE_U8,
    MT_TYPE_U16,
    MT_TYPE_I32,
    MT_TYPE_U32,
    MT_TYPE_I64,
    MT_TYPE_U64,
    MT_TYPE_REAL, /* double */
    MT_TYPE_TEXT, /* const char *; NULL is stored as "". Not in long tables. */
} mt_type;

typedef struct {
    const char *name;
    mt_type type;
    size_t offset;
    const char *unit, *description;
    /* What a reader accepts in an integer column; anything else makes the file corrupt. */
    const char *rows_of; /* `min` to the last row of that table (or see mt_file_declare) */
    int64_t min, max;    /* `min` to `max`, if max > min */
    /* Of an enum, ending with NULL. A value that a later release added reads as 0, but a short
     * table leaves its row out unless `unknown_is_zero`. */
    const char *const *names;
    bool unknown_is_zero;
    /* A column that older files lack reads as `fallback` (a text as "", a real as NaN). */
    bool optional;
    int64_t fallback;
} mt_column;

enum {
    MT_MAX_COLUMNS = 64,
    MT_MAX_TEXT_BYTES = 16384,    /* a longer text is cut when it is written */
    MT_MAX_TABLE_ROWS = 1 << 24,  /* of a short table */
    MT_MAX_TABLE_BYTES = 1 << 30, /* of a short table in memory, texts included */
    MT_CHUNK_ROWS = 16384,        /* of a long table */
    MT_APPEND_ROWS = 256,         /* a long table's writer takes multiples of this fastest */
};

typedef struct mt_file mt_file;

typedef struct {
    const char *name; /* a path in the file, such as "calls" or "timeline/bins" */
    const char *description;
    size_t row_size;
    const mt_column *columns;
    size_t column_count;
    /* A file may lack it, and it then has no rows. Every table that format 1 lacks is optional. */
    bool optional;
} mt_schema;

/* clang-format off */
#define MT_TYPE_OF(value)                                                                          \
    _Generic((value), uint8_t: MT_TYPE_U8, bool: MT_TYPE_U8, uint16_t: MT_TYPE_U16,                \
             int32_t: MT_TYPE_I32, uint32_t: MT_TYPE_U32, int64_t: MT_TYPE_I64,                    \
             uint64_t: MT_TYPE_U64, double: MT_TYPE_REAL, const char *: MT_TYPE_TEXT)

/* MT_COLUMN(row type, field, unit, description, further members of mt_column...) */
#define MT_COLUMN(row, field, unit_text, ...)                                                      \
    {.name = #field, .type = MT_TYPE_OF(((row *)0)->field), .offset = offsetof(row, field),        \
     .unit = (unit_text), .description = __VA_ARGS__}

/* MT_SCHEMA(name, row type, columns, description, further members of mt_schema...) */
#define MT_SCHEMA(table_name, row, column_array, ...)                                              \
    {.name = (table_name), .row_size = sizeof(row), .columns = (column_array),                     \
     .column_count = MT_COUNT(column_array), .description = __VA_ARGS__}
/* clang-format on */

size_t mt_type_size(mt_type type);

/* A row's value. A MT_TYPE_U64 keeps its bits. */
int64_t mt_column_integer(const mt_column *column, const void *row);

/* A text (never NULL), or the name of an integer's value; NULL if the value has no name. */
const char *mt_column_text(const mt_column *column, const void *row);

/* Gives a row the value of a column that the file lacks. */
void mt_column_default(const mt_column *column, void *row);

#endif
