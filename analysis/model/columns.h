/* Short forms for the columns of job.h5. */
#ifndef MT_MODEL_COLUMNS_H
#define MT_MODEL_COLUMNS_H

#include "model/job.h"

#define PLAIN(row, field, text) MT_COLUMN(row, field, "", text)
#define AMOUNT(row, field, unit, text)                                                             \
    MT_COLUMN(row, field, unit, text, .min = MT_ABSENT, .max = INT64_MAX)
#define COUNT(row, field, text) AMOUNT(row, field, "", text)
#define NS(row, field, text) AMOUNT(row, field, "ns", text)
#define BYTES(row, field, text) AMOUNT(row, field, "bytes", text)
#define ADDED(row, field, unit, text)                                                              \
    MT_COLUMN(row, field, unit, text, .min = MT_ABSENT, .max = INT64_MAX, .optional = true,        \
              .fallback = MT_ABSENT)
#define ROW_OF(row, field, table) MT_COLUMN(row, field, "", "row of " table, .rows_of = (table))
#define RANK(row, field) MT_COLUMN(row, field, "", "world rank", .rows_of = "world")
#define TABLE(...) MT_MEMBER_TABLE(mt_job, __VA_ARGS__)

#endif
