#include "papi/hl/log.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/descriptor.h"

enum { BLOCK_BYTES = 128 << 10 };

/* One file serves all threads. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static mt_descriptor file;
static int64_t file_bytes;

void mt_hl_logs_forget_parent(void)
{
    pthread_mutex_init(&lock, NULL);
    mt_descriptor_close(&file);
    file_bytes = 0;
}

static int64_t rows_in_block(const mt_hl_log *log)
{
    return (int64_t)(BLOCK_BYTES / sizeof(int64_t) / log->width);
}

static void open_file(const char *directory)
{
    char *path;
    if (asprintf(&path, "%s/.papi_hl_XXXXXX", directory) < 0)
        return;
    int opened = mkostemp(path, O_CLOEXEC);
    if (opened >= 0)
        unlink(path);
    mt_descriptor_keep(&file, opened);
    free(path);
}

/* A write past the limit would raise SIGXFSZ. */
static bool may_grow_to(int64_t bytes)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)bytes <= limit.rlim_cur;
}

/* pwrite is a cancellation point, and the caller holds its thread's lock. */
static bool write_at(const void *data, size_t bytes, int64_t offset)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool is_written = may_grow_to(offset + (int64_t)bytes) &&
                      pwrite(mt_descriptor_number(&file), data, bytes, offset) == (ssize_t)bytes;
    pthread_setcancelstate(cancel_state, NULL);
    return is_written;
}

static bool write_block(const mt_hl_log *log, int64_t *offset)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    if (!file.number)
        open_file(log->directory);
    bool has_file = file.number;
    *offset = file_bytes;
    file_bytes += BLOCK_BYTES;
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
    return has_file && write_at(log->latest, BLOCK_BYTES, *offset);
}

mt_status mt_hl_log_add_block(mt_hl_log *log)
{
    mt_hl_block full = {0};
    if (!mt_array_reserve(&log->earlier, log->earlier.count))
        return mt_fail_memory();
    if (!log->latest || !write_block(log, &full.offset)) {
        int64_t *fresh = calloc(1, BLOCK_BYTES);
        if (!fresh)
            return mt_fail_memory();
        full.rows = log->latest;
        log->latest = fresh;
    }
    if (log->count)
        log->earlier.rows[log->earlier.count++] = full;
    log->first_latest = log->count;
    log->end_latest = log->count + rows_in_block(log);
    return MT_OK;
}

static bool load(const mt_hl_block *block, int64_t *rows)
{
    return pread(mt_descriptor_number(&file), rows, BLOCK_BYTES, block->offset) == BLOCK_BYTES;
}

/* A full copy-on-write file system refuses even this write; then the block comes back. */
mt_status mt_hl_log_change_earlier(mt_hl_log *log, int64_t row, size_t column,
                                   const int64_t *values, size_t count)
{
    mt_hl_block *block = &log->earlier.rows[row / rows_in_block(log)];
    size_t at = (size_t)(row % rows_in_block(log)) * log->width + column;
    if (!block->rows &&
        write_at(values, count * sizeof *values, block->offset + (int64_t)(at * sizeof *values)))
        return MT_OK;
    if (!block->rows) {
        int64_t *rows = malloc(BLOCK_BYTES);
        if (!rows || !load(block, rows)) {
            free(rows);
            return mt_fail(MT_ERR_SYSTEM, "cannot read the earlier regions back: %m");
        }
        block->rows = rows;
    }
    for (size_t i = 0; i < count; i++)
        block->rows[at + i] = values[i];
    return MT_OK;
}

const int64_t *mt_hl_reader_row(mt_hl_reader *reader, int64_t row)
{
    const mt_hl_log *log = reader->log;
    size_t index = (size_t)(row / rows_in_block(log));
    size_t at = (size_t)(row % rows_in_block(log)) * log->width;
    if (row >= log->first_latest)
        return log->latest + at;
    const mt_hl_block *block = &log->earlier.rows[index];
    if (block->rows)
        return block->rows + at;
    if (!reader->rows && !(reader->rows = malloc(BLOCK_BYTES)))
        return NULL;
    if (reader->block_after != index + 1)
        reader->block_after = load(block, reader->rows) ? index + 1 : 0;
    return reader->block_after ? reader->rows + at : NULL;
}
