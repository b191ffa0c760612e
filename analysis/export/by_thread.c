#include "export/by_thread.h"

#include <string.h>
#include <unistd.h>

enum { MAX_HELD_BYTES = 8 << 20 };

typedef struct {
    int64_t offset;
    size_t size;
} extent;

/* A thread's earlier rows are in the file, and its latest in memory. */
typedef struct mt_thread_share {
    MT_ARRAY(extent) spilled;
    MT_ARRAY(char) held;
} share;

typedef struct {
    mt_row_cursor cursor;
    bool has_begun;
} table_state;

static mt_status open_table(const mt_export_rank *rank, mt_rank_stream stream, void **state)
{
    table_state *table = *state = calloc(1, sizeof *table);
    return table ? mt_row_cursor_open(&table->cursor, rank->file, &mt_rank_streams[stream])
                 : mt_fail_memory();
}

static mt_status open_samples(const mt_export_rank *rank, void **state)
{
    return open_table(rank, MT_STREAM_SAMPLES, state);
}

static mt_status open_visits(const mt_export_rank *rank, void **state)
{
    return open_table(rank, MT_STREAM_VISITS, state);
}

static mt_status open_stacks(const mt_export_rank *rank, void **state)
{
    return open_table(rank, MT_STREAM_STACK_SAMPLES, state);
}

static mt_status next_in_table(void *state, const void **row)
{
    table_state *table = state;
    if (table->has_begun)
        MT_TRY(mt_row_cursor_advance(&table->cursor));
    table->has_begun = true;
    *row = table->cursor.row;
    return MT_OK;
}

static void close_table(void *state)
{
    table_state *table = state;
    if (table)
        mt_reader_close(table->cursor.reader);
    free(table);
}

const mt_row_supply mt_stack_supply = {sizeof(mt_stack_sample_row),
                                       offsetof(mt_stack_sample_row, thread), open_stacks,
                                       next_in_table, close_table};
const mt_row_supply mt_sample_supply = {sizeof(mt_sample_row), offsetof(mt_sample_row, thread),
                                        open_samples, next_in_table, close_table};
const mt_row_supply mt_visit_supply = {sizeof(mt_visit_row), offsetof(mt_visit_row, thread),
                                       open_visits, next_in_table, close_table};

static int32_t thread_of(const mt_row_supply *supply, const void *row)
{
    return *(const int32_t *)((const char *)row + supply->thread_offset);
}

static mt_status spill_share(mt_by_thread *rows, share *own)
{
    MT_TRY(MT_APPEND(&own->spilled, rows->spilled_bytes, own->held.count));
    if (rows->spilled_bytes == 0)
        MT_TRY(mt_scratch_open_nameless(&rows->file));
    rows->spilled_bytes += (int64_t)own->held.count;
    for (size_t done = 0; done < own->held.count;) {
        ssize_t written = write(rows->file, own->held.rows + done, own->held.count - done);
        if (written < 0)
            return mt_fail(MT_ERR_SYSTEM, "cannot write a scratch file in $TMPDIR: %m");
        done += (size_t)written;
    }
    free(own->held.rows);
    memset(&own->held, 0, sizeof own->held);
    return MT_OK;
}

static mt_status hold(mt_by_thread *rows, share *own, const void *row)
{
    size_t size = rows->supply->row_size, threads = rows->rank->profile.threads.count;
    if (!mt_array_reserve(&own->held, own->held.count + size - 1))
        return mt_fail_memory();
    memcpy(own->held.rows + own->held.count, row, size);
    own->held.count += size;
    rows->held_bytes += size;
    if (rows->held_bytes < MAX(MAX_HELD_BYTES, threads * size))
        return MT_OK;
    rows->held_bytes = 0;
    for (share *each = rows->shares; each < rows->shares + threads; each++)
        if (each->held.count > 0)
            MT_TRY(spill_share(rows, each));
    return MT_OK;
}

static mt_status deal_out(mt_by_thread *rows)
{
    const mt_row_supply *supply = rows->supply;
    rows->shares = calloc(rows->rank->profile.threads.count, sizeof(share));
    if (!rows->shares)
        return mt_fail_memory();
    void *state;
    const void *row;
    mt_status status = supply->open(rows->rank, &state);
    while (status == MT_OK && (status = supply->next(state, &row)) == MT_OK && row)
        if (thread_of(supply, row) > 0)
            status = hold(rows, &rows->shares[thread_of(supply, row)], row);
    supply->close(state);
    return status;
}

void mt_by_thread_free(mt_by_thread *rows)
{
    for (size_t i = 0; rows->shares && i < rows->rank->profile.threads.count; i++) {
        free(rows->shares[i].spilled.rows);
        free(rows->shares[i].held.rows);
    }
    free(rows->shares);
    if (rows->spilled_bytes > 0)
        close(rows->file);
}

mt_status mt_thread_cursor_open(mt_thread_cursor *cursor, mt_by_thread *rows, int32_t thread)
{
    *cursor = (mt_thread_cursor){.rows = rows};
    if (thread == 0) {
        MT_TRY(rows->supply->open(rows->rank, &cursor->state));
    } else {
        if (!rows->shares)
            MT_TRY(deal_out(rows));
        cursor->share = &rows->shares[thread];
    }
    return mt_thread_cursor_advance(cursor);
}

static mt_status load_extent(mt_thread_cursor *cursor)
{
    const share *own = cursor->share;
    size_t index = cursor->extent++;
    if (index == own->spilled.count && own->held.count > 0) {
        cursor->next = own->held.rows;
        cursor->end = own->held.rows + own->held.count;
    }
    if (index >= own->spilled.count)
        return MT_OK;
    extent part = own->spilled.rows[index];
    free(cursor->buffer);
    if (!(cursor->buffer = malloc(part.size)))
        return mt_fail_memory();
    if (pread(cursor->rows->file, cursor->buffer, part.size, part.offset) != (ssize_t)part.size)
        return mt_fail(MT_ERR_SYSTEM, "cannot read a scratch file in $TMPDIR: %m");
    cursor->next = cursor->buffer;
    cursor->end = cursor->buffer + part.size;
    return MT_OK;
}

mt_status mt_thread_cursor_advance(mt_thread_cursor *cursor)
{
    const mt_row_supply *supply = cursor->rows->supply;
    if (!cursor->share) {
        do
            MT_TRY(supply->next(cursor->state, &cursor->row));
        while (cursor->row && thread_of(supply, cursor->row) != 0);
        return MT_OK;
    }
    cursor->row = NULL;
    if (cursor->next == cursor->end)
        MT_TRY(load_extent(cursor));
    if (cursor->next != cursor->end) {
        cursor->row = cursor->next;
        cursor->next += supply->row_size;
    }
    return MT_OK;
}

void mt_thread_cursor_close(mt_thread_cursor *cursor)
{
    if (cursor->state)
        cursor->rows->supply->close(cursor->state);
    free(cursor->buffer);
    *cursor = (mt_thread_cursor){0};
}
