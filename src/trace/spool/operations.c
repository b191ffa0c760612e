#include "trace/spool/operations.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_ROWS = 1 << 10, MOST_HELD = 1 << 18, MOST_LATE = 1 << 18 };

static mt_status write_held(mt_operations *operations, size_t count)
{
    if (!count)
        return MT_OK;
    mt_op_row *rows = operations->held.rows;
    MT_TRY(mt_writer_append(operations->writer, rows, count));
    operations->held.count -= count;
    operations->first_held += (int64_t)count;
    memmove(rows, rows + count, operations->held.count * sizeof *rows);
    return MT_OK;
}

/* Usually nearly all rows are complete, and few need be held. */
static mt_status make_room(mt_operations *operations)
{
    size_t count = operations->held.count, complete = 0;
    if (count < FEW_ROWS || count & (count - 1))
        return MT_OK;
    while (complete < count && !(operations->held.rows[complete].flags & MT_OP_UNFINISHED))
        complete++;
    if (complete >= count / 2)
        return write_held(operations, complete);
    return count >= MOST_HELD ? write_held(operations, count / 2) : MT_OK;
}

static int by_index(const void *a, const void *b)
{
    int64_t left = ((const mt_open_op *)a)->index, right = ((const mt_open_op *)b)->index;
    return (left > right) - (left < right);
}

static mt_status write_late(mt_operations *operations)
{
    size_t count = operations->late.count;
    if (!count)
        return MT_OK;
    qsort(operations->late.rows, count, sizeof(mt_open_op), by_index);
    int64_t *indices = calloc(count, sizeof *indices);
    mt_op_row *rows = calloc(count, sizeof *rows);
    for (size_t i = 0; indices && rows && i < count; i++) {
        indices[i] = operations->late.rows[i].index;
        rows[i] = operations->late.rows[i].row;
    }
    mt_status status = indices && rows ? mt_writer_replace(operations->writer, indices, rows, count)
                                       : mt_fail_memory();
    free(indices);
    free(rows);
    operations->late.count = 0;
    return status;
}

static inline void end_row(mt_op_row *row, const mt_op *op, int64_t call)
{
    row->end_call = op->flags & (MT_OP_ENDED_UNSEEN | MT_OP_FREED) ? MT_NO_CALL : call;
    row->flags = (row->flags | op->flags) & ~(MT_OP_UNFINISHED | MT_OP_ENDED_UNSEEN);
    row->peer = op->peer;
    row->tag = op->tag;
    bool unknown = op->flags & MT_OP_FREED && op->kind == MT_OP_RECEIVE;
    row->bytes_received = unknown || op->flags & MT_OP_CANCELLED ? 0 : op->bytes_received;
}

static mt_open_op *recent_place(mt_operations *operations, uint64_t request)
{
    return &operations->recent[request / ((uint64_t)MT_MAX_SLOTS * MT_MAX_SITES) % MT_RECENT_OPS];
}

static mt_status keep_open(mt_operations *operations, uint64_t request, const mt_op_row *row)
{
    mt_open_op *recent = recent_place(operations, request);
    if (recent->request) {
        mt_open_op *older = mt_map_find_or_add(&operations->open, recent->request);
        if (!older)
            return mt_fail_memory();
        *older = *recent;
    }
    *recent =
        (mt_open_op){request, operations->first_held + (int64_t)operations->held.count - 1, *row};
    return MT_OK;
}

static mt_status complete(mt_operations *operations, const mt_op *op, int64_t call)
{
    mt_open_op *recent = recent_place(operations, op->request);
    mt_open_op *open =
        recent->request == op->request ? recent : mt_map_find(&operations->open, op->request);
    if (!open || !op->request)
        return MT_OK;
    if (open->index >= operations->first_held) {
        end_row(&operations->held.rows[open->index - operations->first_held], op, call);
    } else {
        mt_open_op *late = mt_array_push(&operations->late);
        if (!late)
            return mt_fail_memory();
        *late = *open;
        end_row(&late->row, op, call);
    }
    if (open == recent)
        recent->request = 0;
    else
        mt_map_remove(&operations->open, open);
    return operations->late.count < MOST_LATE ? MT_OK : write_late(operations);
}

mt_status mt_operations_add(mt_operations *operations, mt_record_type type, const mt_op *op,
                            int64_t call)
{
    if (op->flags & MT_OP_PAUSED)
        call = MT_NO_CALL;
    if (type == MT_RECORD_COMPLETE)
        return complete(operations, op, call);
    MT_TRY(make_room(operations));
    bool has_room = operations->held.count < operations->held.capacity;
    mt_op_row *row = has_room ? &operations->held.rows[operations->held.count++]
                              : mt_array_push(&operations->held);
    if (!row)
        return mt_fail_memory();
    *row = (mt_op_row){.call = call,
                       .end_call = MT_NO_CALL,
                       .bytes_sent = op->bytes_sent,
                       .sequence = op->sequence,
                       .comm = op->comm == MT_COMM_UNLISTED ? MT_COMM_NONE : op->comm,
                       .peer = op->peer,
                       .tag = op->tag,
                       .flags = op->flags | MT_OP_UNFINISHED,
                       .kind = op->kind};
    if (type == MT_RECORD_DONE)
        end_row(row, op, call);
    return type == MT_RECORD_POST && op->request ? keep_open(operations, op->request, row) : MT_OK;
}

mt_status mt_operations_finish(mt_operations *operations)
{
    MT_TRY(write_held(operations, operations->held.count));
    return write_late(operations);
}

void mt_operations_free(mt_operations *operations)
{
    free(operations->held.rows);
    free(operations->late.rows);
    mt_map_free(&operations->open);
}
