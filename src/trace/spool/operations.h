/* Joins each operation's posting and its completion into one row, in posting order. */
#ifndef MT_TRACE_SPOOL_OPERATIONS_H
#define MT_TRACE_SPOOL_OPERATIONS_H

#include "base/hash_map.h"
#include "trace/spool/format.h"
#include "trace/stream.h"

typedef struct {
    uint64_t key;  /* the request */
    int64_t index; /* of its row */
} mt_open_op;

typedef struct {
    int64_t key; /* the row's index */
    mt_op_row row;
} mt_written_op;

enum { MT_RECENT_OPS = 256 };

/* Start with the writer, and zeros. */
typedef struct {
    mt_writer *writer;
    MT_ARRAY(mt_op_row) held; /* the latest rows, which a completion can still change in memory */
    size_t held_limit;        /* the count at which to write some */
    int64_t first_held;       /* the index of held.rows[0] */
    mt_open_op recent[MT_RECENT_OPS];   /* open ones by serial number, until a later one moves in */
    MT_HASH_MAP(mt_open_op) open;       /* the others */
    MT_HASH_MAP(mt_written_op) written; /* copies of the rows that were written unfinished */
    MT_ARRAY(mt_written_op) late;       /* those that have been completed since */
} mt_operations;

mt_status mt_operations_finish(mt_operations *operations);
void mt_operations_free(mt_operations *operations);

/* Ends the open ones unseen. A wildcard then holds no place: its channel is not known. */
mt_status mt_operations_abandon(mt_operations *operations);

mt_status mt_operations_make_room(mt_operations *operations);
mt_status mt_operations_keep_older(mt_operations *operations, mt_open_op older);

/* Closes a request, and gives the row to complete, or NULL if it was not open. */
mt_status mt_operations_close(mt_operations *operations, uint64_t request, mt_op_row **row);

static inline mt_open_op *mt_operations_recent(mt_operations *operations, uint64_t request)
{
    return &operations->recent[request / ((uint64_t)MT_MAX_SLOTS * MT_MAX_SITES) % MT_RECENT_OPS];
}

static inline bool mt_operations_is_open(mt_operations *operations, uint64_t request)
{
    return mt_operations_recent(operations, request)->key == request ||
           mt_hash_find(&operations->open, request);
}

static inline void mt_op_row_end(mt_op_row *row, const mt_op *op, int64_t call)
{
    row->end_call = op->flags & (MT_OP_ENDED_UNSEEN | MT_OP_FREED) ? MT_NO_CALL : call;
    row->flags = (row->flags | op->flags) & ~(MT_OP_UNFINISHED | MT_OP_ENDED_UNSEEN);
    row->peer = op->peer;
    row->tag = op->tag;
    bool unknown = op->flags & MT_OP_FREED && op->kind == MT_OP_RECEIVE;
    row->bytes_received = unknown || op->flags & MT_OP_CANCELLED ? 0 : op->bytes_received;
}

static inline mt_status mt_operations_complete(mt_operations *operations, const mt_op *op,
                                               int64_t call)
{
    mt_open_op *recent = mt_operations_recent(operations, op->request);
    if (!op->request)
        return MT_OK;
    if (recent->key == op->request && recent->index >= operations->first_held) {
        recent->key = 0;
        mt_op_row_end(&operations->held.rows[recent->index - operations->first_held], op, call);
        return MT_OK;
    }
    mt_op_row *row;
    MT_TRY(mt_operations_close(operations, op->request, &row));
    if (row)
        mt_op_row_end(row, op, call);
    return MT_OK;
}

/* `call` is the row of the latest call of the record's thread. */
static inline mt_status mt_operations_add(mt_operations *operations, mt_record_type type,
                                          const mt_op *op, int64_t call)
{
    if (op->flags & MT_OP_PAUSED)
        call = MT_NO_CALL;
    if (type == MT_RECORD_COMPLETE)
        return mt_operations_complete(operations, op, call);
    if (operations->held.count == operations->held_limit)
        MT_TRY(mt_operations_make_room(operations));
    size_t place = operations->held.count++;
    mt_op_row *row = &operations->held.rows[place];
    row->call = call;
    row->end_call = MT_NO_CALL;
    row->bytes_sent = op->bytes_sent;
    row->bytes_received = 0;
    row->sequence = op->sequence;
    row->comm = op->comm == MT_COMM_UNLISTED ? MT_COMM_NONE : op->comm;
    row->peer = op->peer;
    row->tag = op->tag;
    row->flags = op->flags | MT_OP_UNFINISHED;
    row->kind = op->kind;
    if (type == MT_RECORD_DONE)
        mt_op_row_end(row, op, call);
    if (type == MT_RECORD_DONE || !op->request)
        return MT_OK;
    mt_open_op *recent = mt_operations_recent(operations, op->request);
    if (recent->key)
        MT_TRY(mt_operations_keep_older(operations, *recent));
    *recent = (mt_open_op){op->request, operations->first_held + (int64_t)place};
    return MT_OK;
}

#endif
