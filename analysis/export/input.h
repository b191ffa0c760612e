/* What an export reads: ranks' traces, nodes' counters and the job's messages, all in job time. */
#ifndef MT_EXPORT_INPUT_H
#define MT_EXPORT_INPUT_H

#include "export/selection.h"
#include "trace/rank_file.h"

/* An open trace of a rank. */
typedef struct {
    const mt_job *job;
    const mt_selection *selection;
    const mt_job_rank *rank;
    const mt_node_clock *clock;
    mt_file *file;
    mt_profile profile;
} mt_export_rank;

/* The spans that the rank's timeline lacks, in order and cut to the selection. Gives the first from
 * number *next on, and moves that past it. False if there is none. */
bool mt_export_gap(const mt_export_rank *source, size_t *next, mt_gap_row *gap);

/* Calls `visit` for each chosen rank, in order. */
mt_status mt_export_each_rank(const mt_job *job, const mt_selection *selection,
                              mt_status (*visit)(void *context, const mt_export_rank *source),
                              void *context);

/* Calls `visit` for each message of the job. */
mt_status mt_export_each_message(const mt_job *job,
                                 mt_status (*visit)(void *context, const mt_message_row *message),
                                 void *context);

/* Calls `visit` in time order for a node's readings, whichever of its ranks took them. Their
 * `event` is the job's row. */
mt_status mt_export_each_node_sample(const mt_job *job, const mt_selection *selection, int32_t node,
                                     mt_status (*visit)(void *context, const mt_sample_row *sample),
                                     void *context);

/* A long table, a row at a time. `row` is the current one, or NULL after the last. */
typedef struct {
    mt_reader *reader;
    const void *row;
    int64_t index; /* of that row */
    size_t row_size, next, count;
    int64_t batch[1024];
} mt_row_cursor;

/* Starts at the first row. End with mt_reader_close(cursor->reader), or with the file. */
mt_status mt_row_cursor_open(mt_row_cursor *cursor, mt_file *file, const mt_schema *schema);
mt_status mt_row_cursor_advance(mt_row_cursor *cursor);

#endif
