/* How a view hands its rows to whoever draws them. */
#ifndef MT_VIEWS_ROWS_H
#define MT_VIEWS_ROWS_H

#include "base/array.h"
#include "base/error.h"
#include "views/cell.h"

/* A list of them ends with one that has no name. */
typedef struct {
    const char *name;
    mt_unit unit;
    const char *meaning;
    bool is_for_readers; /* reports may show it, and `query` does not: it follows from the others */
} mt_view_column;

typedef MT_ARRAY(mt_view_column) mt_view_columns;

#define MT_VIEW_COLUMN(name, unit, meaning)                                                        \
    {                                                                                              \
        name, MT_UNIT_##unit, meaning, false                                                       \
    }
#define MT_READERS_COLUMN(name, unit, meaning)                                                     \
    {                                                                                              \
        name, MT_UNIT_##unit, meaning, true                                                        \
    }

extern const char *const mt_unit_names[];

/* The place of a column that is there. */
size_t mt_view_column_find(const mt_view_column *columns, const char *name);

/* A renderer's own state begins with this. */
typedef struct mt_rows mt_rows;
struct mt_rows {
    const mt_view_column *columns;
    bool for_readers; /* a report is being drawn, and not a table for a script */
    /* Gets a cell for each column, each with its unit. Their texts last until it returns. */
    mt_status (*take)(mt_rows *rows, const mt_cell *cells);
};

/* MT_ROW(rows, mt_cell_count(rank), mt_cell_ns(wall_ns)) is an mt_status. */
#define MT_ROW(rows, ...)                                                                          \
    mt_rows_add(rows, (mt_cell[]){__VA_ARGS__}, sizeof((mt_cell[]){__VA_ARGS__}) / sizeof(mt_cell))
mt_status mt_rows_add(mt_rows *rows, mt_cell *cells, size_t count);

typedef enum {
    MT_STYLE_PLAIN,
    MT_STYLE_IF_ANY, /* 0 is shown as none */
    MT_STYLE_BAR,    /* two shares, `column` and the greater `detail`, drawn as one bar */
} mt_style;

/* A column as readers see it. A list of them ends with one that has no heading. */
typedef struct {
    const char *heading, *column;
    const char *detail; /* a column to show in brackets after it, or NULL */
    mt_style style;
} mt_field;

#define MT_FIELD(...)                                                                              \
    {                                                                                              \
        .heading = __VA_ARGS__                                                                     \
    }

#endif
