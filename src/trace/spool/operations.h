/* Joins each operation's posting and its completion into one row, in posting order. */
#ifndef MT_TRACE_SPOOL_OPERATIONS_H
#define MT_TRACE_SPOOL_OPERATIONS_H

#include "trace/spool/reader.h"
#include "trace/stream.h"

typedef struct {
    uint64_t request;
    int64_t index;
    mt_op_row row;
} mt_open_op;

enum { MT_RECENT_OPS = 256 };

/* Start from {.writer, .open.row_size = sizeof(mt_open_op)}. */
typedef struct {
    mt_writer *writer;
    MT_ARRAY(mt_op_row) held; /* the latest rows, which a completion can still change in memory */
    int64_t first_held;       /* the index of held.rows[0] */
    mt_open_op recent[MT_RECENT_OPS]; /* open ones by serial number, until a later one moves in */
    mt_map open;                      /* the others */
    MT_ARRAY(mt_open_op) late;        /* completed after their rows were written */
} mt_operations;

/* `call` is the row of the latest call of the record's thread. */
mt_status mt_operations_add(mt_operations *operations, mt_record_type type, const mt_op *op,
                            int64_t call);
mt_status mt_operations_finish(mt_operations *operations);
void mt_operations_free(mt_operations *operations);

#endif
