/* One value of a view. Its form says how a script gets it, and its unit how a reader does. */
#ifndef MT_VIEWS_CELL_H
#define MT_VIEWS_CELL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum {
    MT_UNIT_VARIES, /* of a column: each cell has its own. Of a cell: its column's */
    MT_UNIT_TEXT,
    MT_UNIT_CODE, /* a name from a program or a machine */
    MT_UNIT_ID,
    MT_UNIT_RANK,
    MT_UNIT_FLAG,
    MT_UNIT_COUNT,
    MT_UNIT_BYTES,
    MT_UNIT_RATE,    /* bytes a second */
    MT_UNIT_SECONDS, /* held in nanoseconds */
    MT_UNIT_SHARE,   /* from 0 to 1 */
    MT_UNIT_NUMBER,
} mt_unit;

typedef enum {
    MT_CELL_ABSENT, /* not measured */
    MT_CELL_TEXT,   /* "" is a blank: there is nothing to say */
    MT_CELL_INTEGER,
    MT_CELL_REAL,
    MT_CELL_NS, /* an integer, which scripts get as seconds */
} mt_cell_form;

/* It does not own its text. */
typedef struct {
    mt_cell_form form;
    mt_unit unit;
    bool is_estimate;
    bool is_change; /* a difference, which is shown with its sign */
    union {
        const char *text;
        int64_t integer;
        double real;
    };
} mt_cell;

static inline mt_cell mt_cell_absent(void)
{
    return (mt_cell){.form = MT_CELL_ABSENT};
}

static inline mt_cell mt_cell_text(const char *text)
{
    return (mt_cell){.form = MT_CELL_TEXT, .text = text};
}

/* Negative is absent. */
static inline mt_cell mt_cell_count(int64_t count)
{
    return (mt_cell){.form = count < 0 ? MT_CELL_ABSENT : MT_CELL_INTEGER, .integer = count};
}

static inline mt_cell mt_cell_flag(bool flag)
{
    return mt_cell_count(flag);
}

/* NAN and the infinities are absent. */
static inline mt_cell mt_cell_real(double real)
{
    return (mt_cell){.form = isfinite(real) ? MT_CELL_REAL : MT_CELL_ABSENT, .real = real};
}

/* A negative part is absent. */
static inline mt_cell mt_cell_ratio(int64_t part, double whole)
{
    return mt_cell_real(part < 0 ? NAN : (double)part / whole);
}

static inline mt_cell mt_cell_rate(int64_t bytes, int64_t duration_ns)
{
    return mt_cell_real(bytes < 0 ? NAN : (double)bytes * 1e9 / (double)duration_ns);
}

/* A time that may be negative. */
static inline mt_cell mt_cell_moment(int64_t ns)
{
    return (mt_cell){.form = MT_CELL_NS, .integer = ns};
}

/* A duration: negative is absent. */
static inline mt_cell mt_cell_ns(int64_t ns)
{
    return ns < 0 ? mt_cell_absent() : mt_cell_moment(ns);
}

static inline mt_cell mt_cell_in(mt_unit unit, mt_cell cell)
{
    cell.unit = unit;
    return cell;
}

/* For a figure of an event, whose unit the trace names. */
static inline mt_cell mt_cell_amount(const char *unit, mt_cell cell)
{
    return mt_cell_in(strcmp(unit, "ns") == 0      ? MT_UNIT_SECONDS
                      : strcmp(unit, "bytes") == 0 ? MT_UNIT_BYTES
                                                   : MT_UNIT_COUNT,
                      cell);
}

static inline mt_cell mt_cell_estimated(bool is_estimate, mt_cell cell)
{
    cell.is_estimate = is_estimate;
    return cell;
}

/* NAN if it holds no number. */
static inline double mt_cell_number(const mt_cell *cell)
{
    if (cell->form == MT_CELL_INTEGER || cell->form == MT_CELL_NS)
        return (double)cell->integer;
    return cell->form == MT_CELL_REAL ? cell->real : NAN;
}

#endif
