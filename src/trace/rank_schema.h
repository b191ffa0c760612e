/* The short tables of a rank's trace, each tied to its place in an mt_profile. */
#ifndef MT_TRACE_RANK_SCHEMA_H
#define MT_TRACE_RANK_SCHEMA_H

#include "trace/rank_file.h"

typedef struct {
    mt_schema schema;
    size_t rows, count, capacity; /* offsets in the profile */
} mt_profile_table;

extern const mt_schema mt_rank_info_schema;

/* A table comes after those that it refers to. */
extern const mt_profile_table mt_profile_tables[];
extern const size_t mt_profile_table_count;

#endif
