#include "runtime/probes/saved_files.h"

#include <string.h>
#include <sys/param.h>

#include "components/io/own.h"
#include "runtime/probes/io_call.h"
#include "runtime/probes/proc_file.h"
#include "runtime/probes/snapshot.h"
#include "trace/spool/files.h"

/* Less is what the C library reads for itself: locales, libraries' headers, users' names. */
enum { LEAST_UNNAMED_BYTES = 64 << 10 };
enum { MOST_ROWS = MT_MOST_FILE_ROWS + 1, ROW_WORDS = sizeof(mt_file_counts) / 8 + 3 };

/* Bytes that the kernel has counted and no wrapper has seen. */
typedef struct {
    int64_t read, written;
} unseen;

static mt_snapshot snapshot = {.type = MT_CHUNK_FILES};
static uint64_t body[1 + MOST_ROWS * ROW_WORDS + MT_FILE_PATH_BYTES / 8], saved_checksum;
static mt_descriptor totals_file;
static unseen at_start, before;
static bool has_totals;

static bool read_unseen(unseen *bytes)
{
    char text[256];
    if (!mt_proc_file_read(&totals_file, "/proc/self/io", text, sizeof text))
        return false;
    bytes->read =
        (int64_t)(mt_proc_file_number(text, "rchar:") - mt_io_seen_read - mt_io_counter_bytes);
    bytes->written = (int64_t)(mt_proc_file_number(text, "wchar:") - mt_io_seen_written);
    return true;
}

static uint64_t *put_row(uint64_t *at, const mt_file_counts *counts, const char *path)
{
    size_t length = strlen(path), words = length / 8 + 1;
    at = mempcpy(at, counts, sizeof *counts);
    at[words - 1] = 0;
    memcpy(at, path, length);
    return at + words;
}

static uint64_t *put_files(uint64_t *at)
{
    const mt_file *file;
    for (size_t i = 0; (file = mt_file_at(i)); i++) {
        mt_file_counts counts = mt_file_counts_of(file);
        if (file->path && (counts.opens || counts.ticks))
            at = put_row(at, &counts, file->path);
    }
    return at;
}

static uint64_t worth_naming(int64_t bytes)
{
    return bytes >= LEAST_UNNAMED_BYTES ? (uint64_t)bytes : 0;
}

/* The kernel counts a call just before its wrapper does, so one reading may be too high. */
static uint64_t *put_unnamed(uint64_t *at, bool is_last)
{
    unseen now;
    if (!has_totals || !read_unseen(&now))
        return at;
    unseen sure =
        is_last ? now : (unseen){MIN(now.read, before.read), MIN(now.written, before.written)};
    before = now;
    mt_file_counts counts = {.bytes_read = worth_naming(sure.read - at_start.read),
                             .bytes_written = worth_naming(sure.written - at_start.written)};
    return counts.bytes_read || counts.bytes_written ? put_row(at, &counts, "(unnamed)") : at;
}

void mt_saved_files_start(void)
{
    has_totals = read_unseen(&at_start);
    before = at_start;
    /* Now, so that both areas exist before the disk can fill up. */
    mt_snapshot_save(&snapshot, body, sizeof *body);
    mt_snapshot_save(&snapshot, body, sizeof *body);
    saved_checksum = mt_spool_checksum(body + 1, 0);
}

void mt_saved_files_update(bool is_last)
{
    size_t bytes = (size_t)(put_unnamed(put_files(body + 1), is_last) - body) * sizeof *body;
    uint64_t checksum = mt_spool_checksum(body + 1, bytes - sizeof *body);
    if (checksum != saved_checksum && mt_snapshot_save(&snapshot, body, bytes) == MT_OK)
        saved_checksum = checksum;
    if (is_last)
        mt_descriptor_close(&totals_file);
}
