/* Short tables, which are written and read whole. */
#ifndef MT_TRACE_TABLE_H
#define MT_TRACE_TABLE_H

#include "base/pool.h"
#include "trace/schema.h"

/* An optional table whose MT_ARRAY has no storage was not measured, and is not written. One that
 * was measured and may stay empty must be marked; that is false if memory is short. */
#define mt_table_is_measured(array) ((array)->rows != NULL)
#define mt_table_mark_measured(array) mt_array_reserve(array, 0)

mt_status mt_table_write(mt_file *file, const mt_schema *schema, const void *rows, size_t count);

/* Sets *rows_pointer (a pointer to any row type) to checked rows, which the caller frees. */
mt_status mt_table_read(mt_file *file, const mt_schema *schema, mt_text_pool **texts,
                        void *rows_pointer, size_t *count, size_t *capacity);

/* The same two for an MT_ARRAY. */
#define mt_table_save(file, schema, array)                                                         \
    mt_table_write(file, schema, (array)->rows, (array)->count)
#define mt_table_load(file, schema, texts, array)                                                  \
    mt_table_read(file, schema, texts, &(array)->rows, &(array)->count, &(array)->capacity)

/* A table that is an MT_ARRAY in a structure. A list of them ends with one of no name, and has each
 * after those that it refers to. */
typedef struct {
    mt_schema schema;
    size_t rows, count, capacity; /* offsets in the structure */
} mt_member_table;

/* The member, the table and the array of its columns share the name. The rest is MT_SCHEMA's. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name takes none */
#define MT_MEMBER_TABLE(structure, name, row, ...)                                                 \
    {MT_SCHEMA(#name, row, name, __VA_ARGS__), offsetof(structure, name.rows),                     \
     offsetof(structure, name.count), offsetof(structure, name.capacity)}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

mt_status mt_tables_write(mt_file *file, const mt_member_table *tables, const void *structure);
mt_status mt_tables_read(mt_file *file, const mt_member_table *tables, mt_text_pool **texts,
                         void *structure);
void mt_tables_free(const mt_member_table *tables, void *structure);

#endif
