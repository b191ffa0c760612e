/* The tables of a rank's trace, column by column. */
#ifndef MT_TRACE_RANK_SCHEMA_H
#define MT_TRACE_RANK_SCHEMA_H

#include "trace/file.h"
#include "trace/rank.h"

enum { MT_MAX_RANKS = 1 << 24 };

typedef enum {
    MT_STREAM_CALLS,         /* mt_call_row */
    MT_STREAM_OPERATIONS,    /* mt_op_row */
    MT_STREAM_SAMPLES,       /* mt_sample_row, of threads */
    MT_STREAM_NODE_SAMPLES,  /* mt_sample_row, of MT_WHOLE_NODE */
    MT_STREAM_VISITS,        /* mt_visit_row */
    MT_STREAM_STACK_SAMPLES, /* mt_stack_sample_row */
    MT_STREAM_CALL_PATHS,    /* mt_call_path_row */
    MT_STREAM_STACK_COUNTS,  /* mt_stack_count_row */
    MT_STREAM_FILE_USES,     /* mt_file_use_row */
    MT_STREAM_COUNT,
} mt_rank_stream;

typedef mt_file_use_row mt_largest_long_row;

extern const mt_format mt_rank_format;
extern const mt_schema mt_rank_streams[MT_STREAM_COUNT];

/* Lower-case names of mt_ending and mt_op_kind, each list ending with NULL. */
extern const char *const mt_ending_names[], *const mt_op_kind_names[];

extern const mt_schema mt_rank_info_schema;
extern const mt_member_table mt_profile_tables[];

#endif
