#include "trace/spool/operations.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { FEW_ROWS = 2 * MT_APPEND_ROWS + 32, MOST_HELD = 1 << 18, MOST_LATE = 1 << 18 };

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

static mt_status write_unfinished(mt_operations *operations, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!(operations->held.rows[i].flags & MT_OP_UNFINISHED))
            continue;
        mt_written_op *copy = mt_hash_at(&operations->written, operations->first_held + (int64_t)i);
        if (!copy)
            return mt_fail_memory();
        copy->row = operations->held.rows[i];
    }
    return write_held(operations, count);
}

/* Usually nearly all rows are complete, and few need be held. */
mt_status mt_operations_make_room(mt_operations *operations)
{
    size_t count = operations->held.count, complete = 0;
    while (complete < count && !(operations->held.rows[complete].flags & MT_OP_UNFINISHED))
        complete++;
    if (complete >= count / 2)
        MT_TRY(write_held(operations, complete / MT_APPEND_ROWS * MT_APPEND_ROWS));
    else if (count >= MOST_HELD)
        MT_TRY(write_unfinished(operations, count / 2));
    count = operations->held.count;
    size_t limit = MIN(MAX(2 * count, FEW_ROWS), MOST_HELD);
    if (limit > operations->held.capacity && !mt_array_at(&operations->held, limit - 1))
        return mt_fail_memory();
    operations->held.count = count;
    operations->held_limit = limit;
    return MT_OK;
}

static int by_index(const void *a, const void *b)
{
    int64_t left = ((const mt_written_op *)a)->key, right = ((const mt_written_op *)b)->key;
    return (left > right) - (left < right);
}

static mt_status write_late(mt_operations *operations)
{
    size_t count = operations->late.count;
    if (!count)
        return MT_OK;
    qsort(operations->late.rows, count, sizeof(mt_written_op), by_index);
    int64_t *indices = calloc(count, sizeof *indices);
    mt_op_row *rows = calloc(count, sizeof *rows);
    for (size_t i = 0; indices && rows && i < count; i++) {
        indices[i] = operations->late.rows[i].key;
        rows[i] = operations->late.rows[i].row;
    }
    mt_status status = indices && rows ? mt_writer_replace(operations->writer, indices, rows, count)
                                       : mt_fail_memory();
    free(indices);
    free(rows);
    operations->late.count = 0;
    return status;
}

mt_status mt_operations_keep_older(mt_operations *operations, mt_open_op older)
{
    mt_open_op *kept = mt_hash_at(&operations->open, older.key);
    if (!kept)
        return mt_fail_memory();
    *kept = older;
    return MT_OK;
}

static mt_status take_written(mt_operations *operations, int64_t index, mt_op_row **row)
{
    mt_written_op *copy = mt_hash_find(&operations->written, index);
    if (!copy)
        return MT_OK;
    if (operations->late.count == MOST_LATE)
        MT_TRY(write_late(operations));
    mt_written_op *late = mt_array_push(&operations->late);
    if (!late)
        return mt_fail_memory();
    *late = *copy;
    *row = &late->row;
    mt_hash_remove(&operations->written, copy);
    return MT_OK;
}

mt_status mt_operations_close(mt_operations *operations, uint64_t request, mt_op_row **row)
{
    mt_open_op *recent = mt_operations_recent(operations, request);
    mt_open_op *open = recent->key == request ? recent : mt_hash_find(&operations->open, request);
    *row = NULL;
    if (!open)
        return MT_OK;
    int64_t index = open->index;
    if (open == recent)
        recent->key = 0;
    else
        mt_hash_remove(&operations->open, open);
    if (index < operations->first_held)
        return take_written(operations, index, row);
    *row = &operations->held.rows[index - operations->first_held];
    return MT_OK;
}

static mt_status abandon(mt_operations *operations, uint64_t request)
{
    mt_op_row *row = NULL;
    if (request)
        MT_TRY(mt_operations_close(operations, request, &row));
    if (!row)
        return MT_OK;
    row->flags &= ~MT_OP_UNFINISHED;
    row->flags |= row->flags & MT_OP_WILDCARD ? MT_OP_CANCELLED : MT_OP_FREED;
    return MT_OK;
}

mt_status mt_operations_abandon(mt_operations *operations)
{
    for (size_t i = 0; i < MT_RECENT_OPS; i++)
        MT_TRY(abandon(operations, operations->recent[i].key));
    MT_ARRAY(uint64_t) requests = {0};
    if (!mt_array_reserve(&requests, operations->open.count))
        return mt_fail_memory();
    MT_HASH_EACH (open, &operations->open)
        requests.rows[requests.count++] = open->key;
    mt_status status = MT_OK;
    for (size_t i = 0; i < requests.count && status == MT_OK; i++)
        status = abandon(operations, requests.rows[i]);
    free(requests.rows);
    return status;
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
    mt_hash_free(&operations->open);
    mt_hash_free(&operations->written);
}
